//! A browser without scripts: cookies and forms.

use std::collections::BTreeMap;

use reqwest::{Method, Response};

use super::{Server, http_client};
use crate::ids::Account;

/// Only in links: the tests reach the server at its real address.
pub const BASE_URL: &str = "http://localhost:1";

pub struct Browser {
    pub origin: String,
    pub cookies: BTreeMap<String, String>,
}

impl Browser {
    pub fn at(server: &Server) -> Self {
        Self {
            origin: server.origin().unwrap().into(),
            cookies: BTreeMap::new(),
        }
    }

    pub async fn send(
        &mut self,
        method: Method,
        address: &str,
        headers: &[(&str, &str)],
        body: String,
    ) -> Response {
        let url = format!("{}{}", self.origin, address.trim_start_matches(BASE_URL));
        let cookies: Vec<_> = self.cookies.values().cloned().collect();
        let request = http_client()
            .request(method, url)
            .header("cookie", cookies.join("; "))
            .body(body);
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        let response = request.send().await.unwrap();
        for cookie in response.headers().get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies
                .insert(pair.split('=').next().unwrap().into(), pair.into());
        }
        response
    }

    pub async fn get(&mut self, address: &str, headers: &[(&str, &str)]) -> Response {
        self.send(Method::GET, address, headers, String::new())
            .await
    }

    pub async fn read(&mut self, address: &str) -> String {
        self.get(address, &[])
            .await
            .error_for_status()
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    pub async fn post(&mut self, address: &str, fields: &[(&str, &str)]) -> Response {
        let media_type = [("content-type", "application/x-www-form-urlencoded")];
        let mut form = form_urlencoded::Serializer::new(String::new());
        let body = form.extend_pairs(fields).finish();
        self.send(Method::POST, address, &media_type, body).await
    }

    /// Posts a form of the page at `address`. If that page is a failure, gives the page.
    pub async fn try_submit(
        &mut self,
        address: &str,
        action: &str,
        fields: &[(&str, &str)],
    ) -> Response {
        let page = self.get(address, &[]).await;
        if !page.status().is_success() {
            return page;
        }
        let page = page.text().await.unwrap();
        let hidden = ["csrf", "next"].into_iter().filter_map(|name| {
            let (_, rest) = page.split_once(&format!("name=\"{name}\" value=\""))?;
            Some((name, rest.split('"').next()?))
        });
        let fields = Vec::from_iter(hidden.chain(fields.iter().copied()));
        self.post(action, &fields).await
    }

    /// Posts a form of the page at `address`, and gives the place that it leads to.
    pub async fn submit(&mut self, address: &str, action: &str, fields: &[(&str, &str)]) -> String {
        header(&self.try_submit(address, action, fields).await, "location")
    }

    /// Asks for `address`, signs in when sent to, and gives the place that this leads to.
    pub async fn sign_in(&mut self, address: &str, account: &Account) -> String {
        let form = header(&self.get(address, &[]).await, "location");
        self.submit(&form, "/sign-in", &[("api_key", &account.api_key)])
            .await
    }
}

#[track_caller]
pub fn header(response: &Response, name: &str) -> String {
    let value = response.headers().get(name);
    value
        .unwrap_or_else(|| panic!("no {name} in {response:?}"))
        .to_str()
        .unwrap()
        .into()
}

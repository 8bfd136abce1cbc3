//! Audiobookshelf's own API, for setting a scene and for reading a write back without the server under test.

use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use super::http_client;

#[derive(Clone)]
pub struct Api {
    url: String,
    key: String,
    http: reqwest::Client,
}

impl Api {
    pub fn new(url: &str, key: &str) -> Self {
        Self {
            url: url.into(),
            key: key.into(),
            http: http_client(),
        }
    }

    /// A null `body` is not sent.
    pub fn request(&self, method: &str, path: &str, body: &Value) -> RequestBuilder {
        let method = Method::from_bytes(method.as_bytes()).expect("a method");
        let request = self
            .http
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(&self.key);
        if body.is_null() {
            request
        } else {
            request.json(body)
        }
    }

    /// The status, and the body as JSON or else as text.
    pub async fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let response = self
            .request(method, path, &body)
            .send()
            .await
            .expect("Audiobookshelf is up");
        let status = response.status().as_u16();
        let text = response.text().await.expect("a whole body");
        (
            status,
            serde_json::from_str(&text).unwrap_or(Value::String(text)),
        )
    }

    pub async fn succeed(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.send(method, path, body).await;
        assert_eq!(status, 200, "{method} {path}: {answer}");
        answer
    }

    pub async fn get(&self, path: &str) -> Value {
        self.succeed("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.succeed("POST", path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Value {
        self.succeed("PATCH", path, body).await
    }

    pub async fn exists(&self, path: &str) -> bool {
        let (status, answer) = self.send("GET", path, Value::Null).await;
        assert!(matches!(status, 200 | 404), "GET {path}: {status} {answer}");
        status == 200
    }
}

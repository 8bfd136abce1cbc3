//! A site with sign-in switched on.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use futures_executor::block_on;
use http::{HeaderMap, Request};
use serde_json::{Value, json};
use url::Url;

use super::mock_upstream::{ANNS_KEY, MockUpstream, OPERATOR_KEY, PASSWORD};
use super::store::WatchedStore;
use crate::config::tests::read;
use crate::mcp::Server;
use crate::mcp::tests::TOKEN;
use crate::testing::TestPorts;
use crate::web::Site;

pub(super) use super::test_clients::{App, Browser, tokens};

pub(super) const BASE: &str = "https://mcp.example";
pub(super) const CALLBACK: &str = "http://127.0.0.1:7/callback";
pub(super) const MINUTE: u64 = 60;
pub(super) const DAY: u64 = 24 * 60 * MINUTE;

pub(super) type Fields<'a> = &'a [(&'a str, &'a str)];

pub(super) struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    pub(super) fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub(super) fn json(&self) -> Value {
        self.body.parse().unwrap()
    }

    /// Returns a string field of the JSON body, or an empty string.
    pub(super) fn text(&self, name: &str) -> String {
        self.json()[name].as_str().unwrap_or_default().into()
    }

    /// Returns the value of a form field in the page.
    pub(super) fn field(&self, name: &str) -> &str {
        let (_, rest) = self
            .body
            .split_once(&format!(r#"name="{name}" value=""#))
            .expect(&self.body);
        rest.split('"').next().unwrap()
    }

    /// Returns a query parameter of the redirect's location.
    pub(super) fn redirect_param(&self, name: &str) -> String {
        let location = Url::parse(self.header("location")).expect(&self.body);
        let found = location.query_pairs().find(|(field, _)| field == name);
        found.unwrap_or_default().1.into()
    }
}

pub(super) struct TestSite {
    site: RefCell<Site>,
    pub test: TestPorts,
    pub upstream: Rc<RefCell<MockUpstream>>,
    pub store: Rc<WatchedStore>,
}

impl TestSite {
    pub(super) fn new() -> Self {
        let tokens = [(OPERATOR_KEY, "operator"), (ANNS_KEY, "ann")]
            .map(|(key, user)| (key.into(), user.into()));
        let upstream = Rc::new(RefCell::new(MockUpstream {
            tokens: tokens.into(),
            ..MockUpstream::default()
        }));
        let shared = upstream.clone();
        let mut test = TestPorts::new(move |request| shared.borrow_mut().answer(request));
        let store = Rc::new(WatchedStore {
            inner: test.ports.store.clone(),
            operations: 0.into(),
            written: RefCell::default(),
        });
        test.ports.store = store.clone();
        test.ports.network.checks_addresses = true;
        Self {
            site: start_site(&test, &[]).into(),
            test,
            upstream,
            store,
        }
    }

    pub(super) fn restart(&self, settings: Fields) {
        self.site.replace(start_site(&self.test, settings));
    }

    pub(super) fn server(&self) -> Rc<Server> {
        self.site.borrow().server().unwrap().clone()
    }

    pub(super) fn wait(&self, seconds: u64) {
        self.test.clock.advance(Duration::from_secs(seconds));
    }

    pub(super) fn send(&self, method: &str, target: &str, headers: Fields, body: String) -> Reply {
        let request = Request::builder()
            .method(method)
            .uri(format!("{BASE}{}", target.trim_start_matches(BASE)));
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        let (head, body) = block_on(
            self.site
                .borrow()
                .handle(request.body(body.into()).unwrap()),
        )
        .into_parts();
        let body = block_on(body.collect(&head.headers, usize::MAX)).unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: String::from_utf8(body).unwrap(),
        }
    }

    pub(super) fn get(&self, target: &str) -> Reply {
        self.send("GET", target, &[], String::new())
    }

    pub(super) fn register(&self, metadata: Value) -> Reply {
        self.send("POST", "/oauth/register", &[], metadata.to_string())
    }

    pub(super) fn app(&self) -> App<'_> {
        self.app_with_id(
            &self
                .register(json!({"redirect_uris": [CALLBACK]}))
                .text("client_id"),
        )
    }

    pub(super) fn app_with_id(&self, id: &str) -> App<'_> {
        App {
            site: self,
            id: id.into(),
        }
    }

    pub(super) fn browser(&self) -> Browser<'_> {
        Browser {
            site: self,
            cookies: RefCell::default(),
            headers: Vec::new(),
        }
    }

    pub(super) fn signed_in(&self, user: &str) -> Browser<'_> {
        let browser = self.browser();
        assert_eq!(browser.sign_in(user, PASSWORD).status, 303);
        browser
    }

    pub(super) fn post_mcp(&self, token: &str, message: Value) -> Reply {
        let headers = [
            ("content-type", "application/json"),
            ("authorization", &format!("Bearer {token}")),
        ];
        self.send("POST", "/api/mcp", &headers, message.to_string())
    }

    pub(super) fn call(&self, token: &str, tool: &str) -> Reply {
        self.post_mcp(token, call(tool))
    }

    /// Returns the user that a call runs as, or else its error code, or else its HTTP status.
    pub(super) fn call_outcome(&self, token: &str) -> String {
        let reply = self.call(token, "get_me");
        let result = &reply.json()["result"]["structuredContent"];
        let outcome = result["username"]
            .as_str()
            .or(result["error"]["code"].as_str());
        outcome.map_or(reply.status.to_string(), Into::into)
    }
}

pub(super) fn call(tool: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool}})
}

fn start_site(test: &TestPorts, changes: Fields) -> Site {
    let settings = [
        ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ("AUDIOBOOKSHELF_API_KEY", OPERATOR_KEY),
        ("MCP_AUTH_TOKEN", TOKEN),
        ("BASE_URL", BASE),
        ("AUTH_SECRET", "a secret of thirty-two characters"),
    ];
    Site::new(read(&[&settings, changes].concat()), test.ports.clone())
}

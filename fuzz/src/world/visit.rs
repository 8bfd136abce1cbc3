use audiobookshelf_mcp::ports::Body;
use audiobookshelf_mcp::testing::TestPorts;
use audiobookshelf_mcp::web::Site;
use futures_executor::block_on;
use http::header::{LOCATION, SET_COOKIE};
use http::{Request, Response};
use serde_json::{Value, json};
use url::Url;

use super::{ABS_HOST, API_KEY, BASE_URL, Wire, config, recorded};

pub(crate) const CALLBACK: &str = "http://127.0.0.1:7/callback";
/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

/// A browser at a site of its own.
pub(crate) struct Visit {
    site: Site,
    cookies: String,
}

impl Visit {
    /// Every server but Audiobookshelf answers with `document`.
    pub(crate) fn new(document: Wire) -> Self {
        let mut test = TestPorts::new(move |request| {
            let user =
                json!({"id": "u", "username": "ann", "accessToken": API_KEY, "refreshToken": "r"});
            Ok(match (request.uri().host(), request.uri().path()) {
                (Some(ABS_HOST), "/login") => {
                    Response::new(json!({"user": user}).to_string().into())
                }
                (Some(ABS_HOST), _) => recorded::answer(&request, &[]),
                _ => document.response(),
            })
        });
        test.ports.network.checks_addresses = true;
        Self {
            site: Site::new(Ok(config()), test.ports),
            cookies: String::new(),
        }
    }

    pub(crate) fn send(&self, request: Request<Body>) -> Response<String> {
        let (head, body) = block_on(self.site.handle(request)).into_parts();
        let body = block_on(body.collect(&head.headers, usize::MAX)).unwrap();
        Response::from_parts(head, String::from_utf8(body).unwrap())
    }

    /// What the person and the app then hold, by placeholder.
    pub(crate) fn sign_in_and_connect(&mut self) -> [(&'static str, String); 7] {
        let first = self.form_token("/sign-in");
        self.post("/sign-in", &format!("csrf={first}&username=ann&password=x"));
        let metadata = json!({"redirect_uris": [CALLBACK]}).to_string();
        let client = field(&self.post("/oauth/register", &metadata), "client_id");
        let app = format!("client_id={client}&redirect_uri={CALLBACK}");
        let authorize = format!(
            "/oauth/authorize?{app}&scope=library:read+offline_access&response_type=code&code_challenge={CHALLENGE}&code_challenge_method=S256"
        );
        let csrf = self.form_token(&authorize);
        let approval = format!("csrf={csrf}&decision=allow&scope=library:read");
        let [spent, code] = [(); 2].map(|()| code_in(&self.post(&authorize, &approval)));
        let form =
            format!("{app}&grant_type=authorization_code&code={spent}&code_verifier={VERIFIER}");
        let tokens = self.post("/oauth/token", &form);
        [
            ("$COOKIE", self.cookies.clone()),
            ("$SIGN_IN", first),
            ("$CSRF", csrf),
            ("$CLIENT", client),
            ("$CODE", code),
            ("$ACCESS", field(&tokens, "access_token")),
            ("$REFRESH", field(&tokens, "refresh_token")),
        ]
    }

    fn form_token(&mut self, target: &str) -> String {
        let page = self.browse("GET", target, "").into_body();
        let (_, rest) = page.split_once(r#"name="csrf" value=""#).expect(&page);
        rest.split('"').next().unwrap().into()
    }

    fn post(&mut self, target: &str, body: &str) -> Response<String> {
        self.browse("POST", target, body)
    }

    fn browse(&mut self, method: &str, target: &str, body: &str) -> Response<String> {
        let message = format!("{method} {target}\ncookie: {}\n\n{body}", self.cookies);
        let response = self.send(Wire::parse(message.as_bytes()).request(BASE_URL).unwrap());
        for cookie in response.headers().get_all(SET_COOKIE) {
            let pair = cookie.to_str().unwrap().split_inclusive(';').next();
            self.cookies.extend(pair);
        }
        response
    }
}

fn field(response: &Response<String>, name: &str) -> String {
    let body = response.body();
    let json: Value = body.parse().expect(body);
    json[name].as_str().expect(body).into()
}

fn code_in(redirect: &Response<String>) -> String {
    let location = redirect.headers()[LOCATION].to_str().unwrap();
    let url = Url::parse(location).unwrap();
    let code = url.query_pairs().find(|(name, _)| name == "code");
    code.expect(location).1.into()
}

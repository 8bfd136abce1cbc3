//! Signing in through Audiobookshelf's OpenID provider.

use host_tests::harness::{Abs, BASE_URL, Browser, Launch, Runtime, header, http_client};
use host_tests::mock::Fault;
use reqwest::Response;

use crate::{mocked, on_http_runtimes};

on_http_runtimes!(
    a_person_signs_in_through_the_provider,
    the_page_shows_only_the_methods_on_offer,
    only_the_browser_that_began_a_sign_in_can_finish_it_and_only_once,
    each_failure_says_what_went_wrong,
    strangers_may_leave_six_sign_ins_unfinished,
    the_start_goes_to_the_public_address_without_the_configured_headers,
);

const START: &str = "/sign-in/openid";
const CALLBACK: &str = "http://localhost:1/sign-in/openid/callback";

async fn with_provider(runtime: Runtime) -> (Abs, Launch) {
    let abs = mocked().await;
    abs.mock().edit(|state| {
        state.openid.button_text = Some("Family <login>".into());
        state.openid.redirect_uris = vec![CALLBACK.into()];
    });
    let launch = abs
        .launch_on(runtime, abs.account("root"))
        .set("BASE_URL", BASE_URL)
        .secret("AUTH_SECRET", "test-auth-secret-0123456789abcdefghijk")
        .never_shown("mock-session-");
    (abs, launch)
}

async fn start(browser: &mut Browser) -> Response {
    browser
        .try_submit("/sign-in?next=/documents/7", START, &[])
        .await
}

/// Starts a sign-in, and returns the provider's address.
async fn provider_url(browser: &mut Browser) -> String {
    let page = start(browser).await.text().await.unwrap();
    let (_, rest) = page.split_once("content=\"0; url=").expect(&page);
    rest.split('"').next().unwrap().into()
}

/// Visits the provider with `answer` added to its query, and returns our callback's address.
async fn visit_provider(browser: &mut Browser, answer: &str) -> String {
    let mut address = provider_url(browser).await + answer;
    while !address.starts_with(CALLBACK) {
        address = header(
            &http_client().get(address).send().await.unwrap(),
            "location",
        );
    }
    address
}

async fn sign_in(browser: &mut Browser, answer: &str) -> Response {
    let callback = visit_provider(browser, answer).await;
    browser.get(&callback, &[]).await
}

async fn assert_page(response: Response, status: u16, words: &str) -> String {
    let (actual, page) = (response.status(), response.text().await.unwrap());
    assert!(actual == status && page.contains(words), "{actual} {page}");
    page
}

async fn a_person_signs_in_through_the_provider(runtime: Runtime) {
    let (abs, launch) = with_provider(runtime).await;
    let server = launch
        .set("AUDIOBOOKSHELF_HEADERS", "Cookie: gate=open-sesame")
        .start()
        .await;
    let mut browser = Browser::at(&server);
    let reply = sign_in(&mut browser, "&user=restricted").await;
    assert_eq!(
        header(&reply, "location"),
        format!("{BASE_URL}/documents/7")
    );
    assert!(browser.read("/account").await.contains("restricted"));

    let requests = abs.mock().take_requests();
    let exchange = requests
        .iter()
        .find(|request| request.path == "/auth/openid/callback");
    let exchange = exchange.unwrap();
    assert!(
        exchange
            .header("cookie")
            .unwrap()
            .contains("gate=open-sesame")
    );
    let visible = format!("{:?} {}", browser.cookies, server.log());
    for secret in [&exchange.param("code_verifier").unwrap(), "mock-session-"] {
        assert!(!visible.contains(secret), "{visible}");
    }
}

async fn the_page_shows_only_the_methods_on_offer(runtime: Runtime) {
    let (abs, launch) = with_provider(runtime).await;
    let server = launch.start().await;
    let mut browser = Browser::at(&server);
    let mut methods = async || {
        let page = browser.read("/sign-in").await;
        [
            "Family &#60;login&#62;",
            "name=\"password\"",
            "name=\"api_key\"",
        ]
        .map(|part| page.contains(part))
    };
    assert_eq!(methods().await, [true, true, true]);
    abs.mock().edit(|state| state.openid.is_only_method = true);
    assert_eq!(methods().await, [true, false, true]);
    abs.mock().edit(|state| state.openid = Default::default());
    assert_eq!(methods().await, [false, true, true]);
    assert_page(
        start(&mut browser).await,
        400,
        "does not offer single sign-on",
    )
    .await;
}

async fn only_the_browser_that_began_a_sign_in_can_finish_it_and_only_once(runtime: Runtime) {
    let (_abs, launch) = with_provider(runtime).await;
    let server = launch.start().await;
    let (mut owner, mut other) = (Browser::at(&server), Browser::at(&server));
    assert_eq!(owner.post(START, &[]).await.status(), 403);
    let callback = visit_provider(&mut owner, "&user=user").await;
    let second_tab = visit_provider(&mut owner, "&user=user").await;

    assert_page(other.get(&callback, &[]).await, 403, "has expired").await;
    provider_url(&mut other).await;
    assert_page(other.get(&callback, &[]).await, 403, "has expired").await;
    assert_eq!(other.get("/account", &[]).await.status(), 303);

    assert_eq!(owner.get(&callback, &[]).await.status(), 303);
    assert_eq!(owner.get(&callback, &[]).await.status(), 403);
    assert_eq!(owner.get(&second_tab, &[]).await.status(), 303);
}

async fn each_failure_says_what_went_wrong(runtime: Runtime) {
    let (abs, launch) = with_provider(runtime).await;
    let server = launch.start().await;
    let mut browser = Browser::at(&server);
    let page = assert_page(sign_in(&mut browser, "").await, 403, "was cancelled").await;
    assert!(page.contains("value=\"/documents/7\""), "{page}");
    assert_page(
        sign_in(&mut browser, "&user=nobody").await,
        403,
        "no active account",
    )
    .await;

    let callback = visit_provider(&mut browser, "&user=user").await;
    let wrong_code = callback.replace("code=", "code=0");
    assert_page(
        browser.get(&wrong_code, &[]).await,
        503,
        "could not sign you in",
    )
    .await;

    abs.mock().edit(|state| state.openid.redirect_uris.clear());
    assert_page(
        start(&mut browser).await,
        403,
        &format!("must add {CALLBACK} to"),
    )
    .await;
    abs.mock().inject(Fault::status(429).on("/auth/openid"));
    assert_page(start(&mut browser).await, 503, "limiting sign-ins").await;
    assert_eq!(browser.get("/account", &[]).await.status(), 303);
}

async fn strangers_may_leave_six_sign_ins_unfinished(runtime: Runtime) {
    let (abs, launch) = with_provider(runtime).await;
    let server = launch.start().await;
    let mut known = Browser::at(&server);
    assert_eq!(sign_in(&mut known, "&user=user").await.status(), 303);
    for _ in 0..6 {
        provider_url(&mut Browser::at(&server)).await;
    }
    let refusal = start(&mut Browser::at(&server)).await;
    assert!(refusal.headers().contains_key("retry-after"));
    assert_page(refusal, 429, "too many attempts").await;
    assert_eq!(abs.mock().edit(|state| state.openid.flows.len()), 6);
    assert_eq!(sign_in(&mut known, "&user=user").await.status(), 303);
}

async fn the_start_goes_to_the_public_address_without_the_configured_headers(runtime: Runtime) {
    let (abs, launch) = with_provider(runtime).await;
    let (public, _) = with_provider(runtime).await;
    let launch = launch
        .set("AUDIOBOOKSHELF_PUBLIC_URL", &public.ids.url)
        .set("AUDIOBOOKSHELF_HEADERS", "X-Gate: open-sesame");
    let server = launch.start().await;
    let address = provider_url(&mut Browser::at(&server)).await;
    assert!(address.starts_with(&public.ids.url), "{address}");
    let gates = |abs: &Abs| {
        let requests = abs.mock().take_requests();
        Vec::from_iter(
            requests
                .iter()
                .map(|request| request.header("x-gate").is_some()),
        )
    };
    assert_eq!((gates(&public), gates(&abs)), (vec![false], vec![true; 2]));
}

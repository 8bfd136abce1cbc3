//! A user who was switched off or deleted, who changed their password, or who signs out everywhere.

use super::mock_upstream::{ANNS_KEY, MockUpstream, PASSWORD};
use super::test_site::*;
use crate::mcp::tests::TOKEN;

const NARRATION: Fields = &[
    ("SPEECH_PROVIDERS", "mock"),
    ("SPEECH_MOCK_URL", "https://speech.example/v1"),
    ("SPEECH_MOCK_MODELS", "small"),
    ("SPEECH_MOCK_VOICES", "ann"),
];
const BY_PASSWORD: Fields = &[("username", "ann"), ("password", PASSWORD)];
const BY_KEY: Fields = &[("api_key", ANNS_KEY)];

fn narrating() -> TestSite {
    let site = TestSite::new();
    site.restart(NARRATION);
    site
}

fn delete_ann(upstream: &mut MockUpstream) {
    upstream.tokens.retain(|(_, user)| user != "ann");
}

fn switch_off_on_2_26(upstream: &mut MockUpstream) {
    upstream.is_switched_off = true;
}

fn change_password(upstream: &mut MockUpstream) {
    upstream.forget("refresh");
}

#[test]
fn each_tool_call_refresh_approval_and_page_notices_by_itself() {
    type Ending = fn(&mut MockUpstream);
    let endings: [(Fields, Ending, u64); 4] = [
        (BY_PASSWORD, delete_ann, 0),
        (BY_KEY, delete_ann, 0),
        (BY_KEY, switch_off_on_2_26, 0),
        (BY_PASSWORD, change_password, MINUTE),
    ];
    for (number, (proof, end, seconds)) in endings.into_iter().enumerate() {
        for action in ["tool", "refresh", "approval", "account", "document"] {
            let works = |has_ended: bool| {
                let site = narrating();
                let (app, browser) = (site.app(), site.browser());
                browser.submit("/sign-in", "/sign-in", proof);
                let request = app.request(&[("scope", "documents:read offline_access")]);
                let page = browser.get(&request);
                let allow = [
                    ("csrf", page.field("csrf")),
                    ("decision", "allow"),
                    ("scope", "documents:read"),
                ];
                let code = browser.post(&request, &allow).redirect_param("code");
                let (access, refresh) = tokens(&app.redeem(&code, &[]));
                if has_ended {
                    end(&mut site.upstream.borrow_mut());
                }
                site.wait(seconds);
                match action {
                    "tool" => site
                        .call(&access, "list_documents")
                        .body
                        .contains(r#""documents":["#),
                    "refresh" => app.refresh(&refresh).status == 200,
                    "approval" => browser
                        .post(&request, &allow)
                        .header("location")
                        .contains("code="),
                    "account" => browser.get("/account").status == 200,
                    _ => {
                        browser
                            .get(&format!("/documents/{}", "0".repeat(32)))
                            .status
                            == 404
                    }
                }
            };
            assert_eq!(
                [false, true].map(works),
                [true, false],
                "{action}, ending {number}"
            );
        }
    }
}

#[test]
fn on_2_26_the_key_of_a_switched_off_user_stops_library_calls_within_a_minute() {
    let site = narrating();
    let browser = site.browser();
    browser.submit("/sign-in", "/sign-in", BY_KEY);
    let (access, _) = site.app().connect(&browser);
    switch_off_on_2_26(&mut site.upstream.borrow_mut());
    assert!(
        site.call(TOKEN, "list_providers")
            .body
            .contains("switched off")
    );
    site.wait(MINUTE);
    for _ in 0..2 {
        assert_eq!(
            [site.call_outcome(&access), site.call_outcome(TOKEN)],
            ["401", "unauthorized"]
        );
    }
    site.upstream.borrow_mut().is_switched_off = false;
    assert_eq!(site.call_outcome(TOKEN), "operator");
}

#[test]
fn a_browser_from_before_a_new_password_cannot_borrow_a_later_sign_in() {
    let site = TestSite::new();
    let (app, old) = (site.app(), site.signed_in("ann"));
    change_password(&mut site.upstream.borrow_mut());
    let (access, _) = app.connect(&site.signed_in("ann"));
    site.wait(MINUTE);
    for _ in 0..2 {
        assert!(
            old.get(&app.request(&[]))
                .header("location")
                .contains("/sign-in?")
        );
    }
    assert_eq!(site.call_outcome(&access), "ann");
}

#[test]
fn a_clock_that_steps_back_postpones_no_check_and_prolongs_no_limit() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    let guess = || site.browser().sign_in("bob", "guess").status;
    assert_eq!((0..11).map(|_| guess()).max(), Some(429));
    site.test
        .clock
        .step_back(std::time::Duration::from_secs(120 * MINUTE));
    change_password(&mut site.upstream.borrow_mut());
    assert_eq!((&*site.call_outcome(&access), guess()), ("401", 403));
}

#[test]
fn in_an_outage_access_can_be_taken_away_and_not_given() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let (access, _) = app.connect(&browser);
    site.upstream.borrow_mut().outage = Some(0);
    assert_eq!(browser.get(&app.request(&[])).status, 503);
    browser.submit("/account", "/account/disconnect", &[("app", &app.id)]);
    site.upstream.borrow_mut().outage = None;
    assert_eq!(site.call_outcome(&access), "401");
}

#[test]
fn signing_out_everywhere_ends_one_persons_browsers_and_apps() {
    let site = TestSite::new();
    let browsers = ["ann", "ann", "bob"].map(|user| site.signed_in(user));
    let tokens = browsers
        .each_ref()
        .map(|browser| site.app().connect(browser).0);
    let cookies = browsers[0].cookies.borrow().clone();
    let page = browsers[0].submit("/account", "/sign-out-everywhere", &[]);
    assert!(page.body.contains("Signed out everywhere"));
    browsers[0].cookies.replace(cookies);
    assert_eq!(
        browsers.map(|browser| browser.get("/account").status),
        [303, 303, 200]
    );
    assert_eq!(
        tokens.map(|token| site.call_outcome(&token)),
        ["401", "401", "bob"]
    );
    assert_eq!(site.upstream.borrow().count("/logout"), 2);
}

#[test]
fn an_app_from_an_earlier_address_is_listed_and_can_be_ended_for_good() {
    for action in ["/account/disconnect", "/sign-out-everywhere"] {
        let site = TestSite::new();
        let (app, old) = (site.app(), site.signed_in("ann"));
        let (access, _) = app.connect(&old);
        site.restart(&[("AUDIOBOOKSHELF_URL", "https://other.example")]);
        assert_eq!(old.get("/account").status, 303);
        let browser = site.browser();
        browser.submit("/sign-in", "/sign-in", BY_KEY);
        assert!(browser.get("/account").body.contains("address has changed"));
        browser.submit("/account", action, &[("app", &app.id)]);
        assert_eq!(site.upstream.borrow().count("/logout"), 0);
        site.restart(&[]);
        assert_eq!(site.call_outcome(&access), "401", "{action}");
    }
}

#[test]
fn the_approval_page_names_publishing_only_where_an_app_can_publish() {
    let library = ("NARRATION_LIBRARY", "Books");
    for (settings, expected) in [
        (&[][..], false),
        (&[library], true),
        (
            &[library, ("AUDIOBOOKSHELF_DENY_TOOLS", "create_audiobook")],
            false,
        ),
    ] {
        let site = TestSite::new();
        site.restart(&[NARRATION, settings].concat());
        let request = site.app().request(&[("scope", "library:write")]);
        let page = site.signed_in("ann").get(&request);
        assert_eq!(
            page.body.contains("publish a narration"),
            expected,
            "{settings:?}"
        );
    }
}

#[test]
fn allow_checks_the_session_at_once_and_says_that_the_user_is_signed_out() {
    for end in [change_password, delete_ann, switch_off_on_2_26] {
        let site = TestSite::new();
        let (browser, request) = (site.signed_in("ann"), site.app().request(&[]));
        site.wait(MINUTE);
        let page = browser.get(&request);
        end(&mut site.upstream.borrow_mut());
        let answer = browser.post(
            &request,
            &[("csrf", page.field("csrf")), ("decision", "allow")],
        );
        assert_eq!(answer.status, 403);
        assert!(answer.body.contains("You are signed out"));
    }
}

//! What is stored while a browser is at the OpenID provider. The flow is tested end to end.

use super::mock_upstream::OPENID_SESSION;
use super::test_site::*;

/// Starts a sign-in, and returns the address that the provider would send the browser to.
fn callback(browser: &Browser) -> String {
    let page = browser.submit("/sign-in", "/sign-in/openid", &[]);
    assert!(
        page.header("content-security-policy")
            .contains("form-action 'self'")
    );
    let (_, rest) = page.body.split_once("state=").expect(&page.body);
    format!("/sign-in/openid/callback?code=c&state={}", &rest[..32])
}

#[test]
fn a_sign_in_at_the_provider_is_stored_encrypted_for_ten_minutes() {
    let site = TestSite::new();
    let browser = site.browser();
    let (early, late) = (callback(&browser), callback(&browser));
    let written = format!("{:?}", site.store.written.borrow());
    assert!(written.contains("sealed"), "{written}");
    assert!(!written.contains(OPENID_SESSION) && !written.contains("verifier"));
    site.wait(10 * MINUTE - 1);
    assert_eq!(browser.get(&early).status, 303);
    site.wait(2);
    assert_eq!(browser.get(&late).status, 403);
}

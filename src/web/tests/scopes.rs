//! What a token may do.

use serde_json::json;

use super::test_site::*;

#[test]
fn a_missing_scope_is_a_challenge_that_no_refresh_gets_around() {
    let site = TestSite::new();
    let app = site.app();
    // The browser ticks a scope that the app did not ask for.
    let (_, refresh) = app.connect(&site.signed_in("ann"));
    let wider = [
        ("grant_type", "refresh_token"),
        ("refresh_token", &refresh),
        ("scope", "library:read library:write"),
    ];
    let (access, _) = tokens(&app.post("/oauth/token", &wider));
    site.upstream.borrow_mut().paths.clear();
    for message in [
        call("create_playlist"),
        json!([call("get_me"), call("create_playlist")]),
    ] {
        let reply = site.post_mcp(&access, message);
        assert_eq!(reply.status, 403);
        assert_eq!(
            reply.header("www-authenticate"),
            "Bearer error=\"insufficient_scope\", scope=\"library:read library:write\", \
             resource_metadata=\"https://mcp.example/.well-known/oauth-protected-resource/api/mcp\""
        );
    }
    assert!(site.upstream.borrow().paths.is_empty());
}

#[test]
fn read_only_mode_and_the_deny_list_win_over_a_scope() {
    let site = TestSite::new();
    let app = site.app();
    let code = site
        .signed_in("ann")
        .approve(&app.request(&[("scope", "library:write")]))
        .redirect_param("code");
    let (access, _) = tokens(&app.redeem(&code, &[]));
    for setting in [
        ("AUDIOBOOKSHELF_DENY_TOOLS", "create_*"),
        ("AUDIOBOOKSHELF_READ_ONLY", "true"),
    ] {
        site.restart(&[setting]);
        assert!(
            site.call(&access, "create_playlist")
                .body
                .contains("Unknown tool")
        );
    }
    let metadata = site.get("/.well-known/oauth-protected-resource").json();
    assert_eq!(metadata["scopes_supported"], json!(["library:read"]));
}

#[test]
fn a_resource_needs_the_scope_of_its_tool() {
    let site = TestSite::new();
    let app = site.app();
    let request = app.request(&[("scope", "library:write")]);
    let code = site
        .signed_in("ann")
        .approve(&request)
        .redirect_param("code");
    let params = json!({"uri": "audiobookshelf://in-progress"});
    let read = json!({"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": params});
    assert_eq!(
        site.post_mcp(&tokens(&app.redeem(&code, &[])).0, read)
            .status,
        403
    );
}

#[test]
fn a_refused_scope_stays_unticked_until_the_user_allows_it() {
    let site = TestSite::new();
    let (app, first) = (site.app(), site.signed_in("ann"));
    let request = app.request(&[("scope", "library:read library:write offline_access")]);
    let is_ticked = |browser: &Browser, request: &str| {
        let page = browser.get(request).body;
        assert!(page.contains(r#"value="library:write""#), "{page}");
        page.contains(r#"value="library:write" checked"#)
    };
    assert!(is_ticked(&first, &request));
    let read_only = [("decision", "allow"), ("scope", "library:read")];
    let approval = first.submit(&request, &request, &read_only);
    tokens(&app.redeem(&approval.redirect_param("code"), &[]));
    assert!(!is_ticked(&first, &request));

    // Neither another browser nor an approval that does not ask for the scope forgets the refusal.
    let second = site.signed_in("ann");
    app.connect(&second);
    assert!(!is_ticked(&second, &request));
    assert!(is_ticked(&site.signed_in("bob"), &request));
    let other_app = site.app().request(&[("scope", "library:write")]);
    assert!(is_ticked(&site.signed_in("ann"), &other_app));

    second.approve(&request);
    assert!(is_ticked(&first, &request));
}

#[test]
fn a_tool_declares_its_scope_and_its_result_repeats_the_challenge() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    let list = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let list = site.post_mcp(&access, list).json();
    let mut tools = list["result"]["tools"].as_array().unwrap().iter();
    let tool = tools.find(|tool| tool["name"] == "create_playlist");
    assert_eq!(
        tool.unwrap()["securitySchemes"],
        json!([{"type": "oauth2", "scopes": ["library:write"]}])
    );
    let reply = site.call(&access, "create_playlist");
    let result = &reply.json()["result"];
    assert_eq!((reply.status, &result["isError"]), (403, &json!(true)));
    let challenge = result["_meta"]["mcp/www_authenticate"][0].as_str().unwrap();
    assert!(challenge.starts_with(reply.header("www-authenticate")));
    assert!(challenge.contains("error_description="));
}

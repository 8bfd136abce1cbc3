use super::*;

pub(crate) fn read(vars: &[(&str, &str)]) -> Result<Config, ConfigError> {
    Config::from_vars(vars.iter().map(|&(k, v)| (k.into(), v.into())))?.for_http()
}

fn upstream_with(name: &str, value: &str) -> Upstream {
    let config = read(&[("AUDIOBOOKSHELF_URL", "https://abs.example"), (name, value)]);
    config.unwrap().upstream.unwrap()
}

#[test]
fn an_address_reads_the_same_however_it_is_typed() {
    for typed in [
        "https://abs.example/books",
        " https://abs.example/books/ \r\n",
        "\"HTTPS://ABS.example:443/books//\"",
        "' https://abs.example/books '",
    ] {
        let url = upstream_with("AUDIOBOOKSHELF_URL", typed).url;
        assert_eq!(url.as_str(), "https://abs.example/books", "{typed:?}");
    }
}

#[test]
fn flags_read_in_every_usual_spelling() {
    for (typed, meant) in [("TRUE", true), ("1", true), (" yes\r", true), ("No", false)] {
        let config = read(&[("AUDIOBOOKSHELF_READ_ONLY", typed)]).unwrap();
        assert_eq!(config.read_only, meant, "{typed:?}");
    }
}

#[test]
fn a_misspelt_setting_that_hides_tools_is_refused() {
    for (typed, meant) in [
        ("AUDIOBOOKSHELF_READONLY", "AUDIOBOOKSHELF_READ_ONLY"),
        ("AUDIOBOOKSHELF_read_only", "AUDIOBOOKSHELF_READ_ONLY"),
        ("AUDIOBOOKSHELF_ALLOWED_TOOLS", "AUDIOBOOKSHELF_ALLOW_TOOLS"),
        ("AUDIOBOOKSHELF_DENY_TOOL", "AUDIOBOOKSHELF_DENY_TOOLS"),
    ] {
        let error = read(&[(typed, "true")]).err().unwrap().to_string();
        assert!(error.contains(typed) && error.contains(meant), "{error}");
    }
    assert!(read(&[("AUDIOBOOKSHELF_DENY_TOOLS", "send_ebook")]).is_ok());
}

#[test]
fn headers_read_the_same_in_every_form() {
    for typed in [
        "X-Id: a\r\nCookie: b=1; c=2\r\n",
        "X-Id:a, Cookie: b=1; c=2",
        "x-id: \"a\"; cookie: b=1; c=2;",
        r#"{"X-Id": "a", "Cookie": "b=1; c=2"}"#,
    ] {
        let headers = upstream_with("AUDIOBOOKSHELF_HEADERS", typed).headers;
        assert_eq!(headers.len(), 2, "{typed:?}");
        assert_eq!(headers["x-id"], "a", "{typed:?}");
        assert_eq!(headers["cookie"], "b=1; c=2", "{typed:?}");
    }
}

#[test]
fn a_time_zone_reads_in_the_systems_spellings() {
    for typed in ["america/new york", ":/usr/share/zoneinfo/America/New_York"] {
        let zone = read(&[("TZ", typed)]).unwrap().time_zone.unwrap();
        assert_eq!(zone.iana_name(), Some("America/New_York"));
    }
}

#[test]
fn the_hosts_time_zone_is_used_unless_tz_is_set() {
    for (tz, host, expected) in [
        ("", "Europe/Berlin", Some("Europe/Berlin")),
        (":/etc/localtime", "Europe/Berlin", Some("Europe/Berlin")),
        ("UTC", "Europe/Berlin", Some("UTC")),
        ("", "Etc/UTC", None),
        ("", "Middle/Earth", None),
    ] {
        let config = read(&[("TZ", tz), ("MCP_HOST_TIME_ZONE", host)]).unwrap();
        let name = config.time_zone.as_ref().and_then(TimeZone::iana_name);
        assert_eq!(name, expected, "{tz} on {host}");
    }
}

#[test]
fn an_unreadable_setting_is_named_and_its_secret_is_not() {
    for (name, value) in [
        ("AUDIOBOOKSHELF_URL", "abs.example"),
        ("AUDIOBOOKSHELF_URL", "https://me:hunter2@abs.example"),
        ("AUDIOBOOKSHELF_URL", "https://abs.example/?token=hunter2"),
        ("AUDIOBOOKSHELF_API_KEY", "hunter2\nmore"),
        ("AUDIOBOOKSHELF_READ_ONLY", "ture"),
        ("AUDIOBOOKSHELF_ALLOW_TOOLS", ","),
        ("AUDIOBOOKSHELF_HEADERS", "hunter2"),
        ("AUDIOBOOKSHELF_HEADERS", "Authorization: hunter2"),
        ("MCP_AUTH_TOKEN", "hunter2"),
        ("MCP_ALLOWED_ORIGINS", "*"),
        ("TZ", "Middle/Earth"),
        ("AUTH_SECRET", "hunter2"),
        ("MCP_FETCH_HOSTS", "*.example.com"),
        ("OAUTH_CLIENT_ADDRESS_HEADER", "X Forwarded For"),
    ] {
        let error = read(&[(name, value)]).unwrap_err();
        assert_eq!(error.setting, name);
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
fn sign_in_needs_a_secret_and_a_secure_origin() {
    let secret = ("AUTH_SECRET", "0123456789abcdef0123456789abcdef");
    let base_url = |typed| {
        read(&[
            ("BASE_URL", typed),
            secret,
            ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ])
    };
    for typed in ["HTTPS://MCP.example:443/", " https://mcp.example/api/mcp "] {
        assert_eq!(
            base_url(typed).unwrap().base_url(),
            Some("https://mcp.example")
        );
    }
    assert!(base_url("http://localhost:8080").is_ok());
    for typed in ["http://mcp.example", "https://mcp.example/books", ""] {
        assert_eq!(base_url(typed).unwrap_err().setting, "BASE_URL");
    }
    let alone = read(&[("BASE_URL", "https://mcp.example")]);
    assert_eq!(alone.unwrap_err().setting, "AUTH_SECRET");
}

#[test]
fn a_host_must_allow_a_listed_address_but_still_checks_a_listed_name() {
    let config = read(&[("MCP_FETCH_HOSTS", "Pages.example, http://127.0.0.1:81/")]);
    let origins = config.unwrap().required_origins();
    let urls = Vec::from_iter(origins.iter().map(|origin| &origin.url));
    assert_eq!(urls, ["http://127.0.0.1:81"]);
}

#[test]
fn another_programs_base_url_stops_nothing_but_http() {
    let config = Config::from_vars([("BASE_URL".into(), "/".into())]).unwrap();
    assert_eq!(config.base_url(), None);
    assert_eq!(config.for_http().unwrap_err().setting, "BASE_URL");
}

#[test]
fn the_result_limit_can_be_lowered_within_its_range() {
    let limit =
        |typed| read(&[("MCP_MAX_RESULT_BYTES", typed)]).map(|config| config.max_result_bytes);
    assert_eq!(limit(""), Ok(100_000));
    assert_eq!(limit("40,000"), Ok(40_000));
    for typed in ["9999", "100001", "0", "40 kB"] {
        assert!(
            limit(typed)
                .unwrap_err()
                .problem
                .contains("10000 to 100000"),
            "{typed}"
        );
    }
}

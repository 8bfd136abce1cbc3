//! Describes a request to Audiobookshelf. Only `abs` builds one.

use std::fmt::{Display, Write};
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::id::Id;
use super::page::Page;
use crate::outbound::{BodyFilter, Kind};
use crate::ports::Body;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// One request to Audiobookshelf.
pub(super) struct Route {
    pub(super) method: Method,
    /// The path and query, below the configured address.
    pub(super) target: String,
    pub(super) body: Option<Value>,
    pub(super) form: Option<Form>,
    pub(super) kind: Kind,
    pub(super) must_be_fresh: bool,
    /// The `ETag` of a reply that the caller already has.
    pub(super) if_none_match: Option<String>,
    /// The size of the caller's copy of that reply, if it has a whole one.
    pub(super) copy_size: usize,
    /// The bytes of a file that are asked for.
    pub(super) range: Option<Range<u64>>,
    /// Takes what it needs from the reply as it arrives, and leaves the rest to be parsed.
    pub(super) body_filter: Option<Box<BodyFilter>>,
    /// The subject of error messages, such as "library item 1a2b".
    pub(super) subject: Option<String>,
}

/// A body that is streamed.
pub(super) struct Form {
    pub media_type: String,
    pub length: u64,
    pub body: Box<dyn Fn() -> Body>,
}

impl Route {
    /// Only an [`Id`] or a number may be formatted into `path`.
    pub(super) fn new(method: Method, path: impl Into<String>) -> Self {
        Self {
            method,
            target: path.into(),
            body: None,
            form: None,
            kind: Kind::Audiobookshelf,
            must_be_fresh: false,
            if_none_match: None,
            copy_size: 0,
            range: None,
            body_filter: None,
            subject: None,
        }
    }

    pub(super) fn get(path: impl Into<String>) -> Self {
        Self::new(Method::GET, path)
    }

    pub(super) fn post(path: impl Into<String>, body: Value) -> Self {
        Self::new(Method::POST, path).with_body(body)
    }

    pub(super) fn patch(path: impl Into<String>, body: Value) -> Self {
        Self::new(Method::PATCH, path).with_body(body)
    }

    pub(super) fn delete(path: impl Into<String>) -> Self {
        Self::new(Method::DELETE, path)
    }

    /// Starts a GET below `/api/libraries/{id}`.
    pub(super) fn library(id: &Id, rest: &str) -> Self {
        Self::get(format!("/api/libraries/{id}{rest}")).about("library", id)
    }

    /// Adds a filter. The library must have `value`: some other values make Audiobookshelf exit.
    pub(super) fn filter(self, group: impl Display, value: Option<&str>) -> Self {
        match value {
            Some(value) => self.query(
                "filter",
                format!("{group}.{}", BASE64_STANDARD.encode(value)),
            ),
            None => self.query("filter", group),
        }
    }

    pub(super) fn with_body(mut self, body: Value) -> Self {
        self.body = Some(body);
        self
    }

    pub(super) fn query(mut self, name: &str, value: impl Display) -> Self {
        let separator = if self.target.contains('?') { '&' } else { '?' };
        let value = value.to_string();
        let value = utf8_percent_encode(&value, RESERVED);
        let _ = write!(self.target, "{separator}{name}={value}");
        self
    }

    pub(super) fn page(self, page: Page) -> Self {
        self.query("limit", page.limit).query("page", page.page)
    }

    pub(super) fn about(mut self, noun: &str, id: &str) -> Self {
        self.subject = Some(format!("{noun} {id}"));
        self
    }

    /// Bypasses the cache of library routes, which a progress write does not clear.
    pub(super) fn fresh(mut self) -> Self {
        self.must_be_fresh = true;
        self
    }

    pub(super) fn unconditional(mut self) -> Self {
        self.if_none_match = None;
        self
    }

    /// Marks a reply that can be large, because it has every chapter, episode or member of something.
    pub(super) fn with_all_members(mut self) -> Self {
        self.kind = Kind::AudiobookshelfMembers;
        self
    }
}

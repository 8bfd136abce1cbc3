//! Paging and sorting, as the library routes do them.

use std::cmp::Ordering;

use serde_json::{Value, json};

use crate::json::Json;
use crate::mock::Request;
use crate::mock::exchange::{Stop, validate};

#[derive(Clone, Copy)]
pub(super) struct Page {
    pub limit: usize,
    pub page: usize,
}

impl Page {
    pub(super) fn of(request: &Request) -> Result<Self, Stop> {
        let read = |name: &str| {
            let value: f64 = request
                .param(name)
                .and_then(|text| text.parse().ok())
                .unwrap_or(0.0);
            let whole = value >= 0.0 && value.fract() == 0.0;
            validate(
                whole,
                &format!("Invalid request. {name} must be a positive integer"),
            )
            .map(|()| value)
        };
        let (limit, page) = (read("limit")?, read("page")?);
        if limit * page >= i64::MAX as f64 {
            return Err(Stop::Exit("the offset does not fit 64 bits"));
        }
        Ok(Self {
            limit: limit as usize,
            page: page as usize,
        })
    }

    /// No limit means everything.
    pub(super) fn slice<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        let limit = if self.limit == 0 {
            usize::MAX
        } else {
            self.limit
        };
        all.into_iter().skip(self.page * self.limit).take(limit)
    }

    pub(super) fn counted(self, all: Vec<Value>) -> Value {
        let total = all.len();
        json!({"results": self.slice(all).collect::<Value>(), "total": total, "limit": self.limit, "page": self.page})
    }

    /// [`Self::counted`], echoing the request's options whether or not they were understood.
    pub(super) fn sorted(self, request: &Request, all: Vec<Value>) -> Value {
        let mut page = self.counted(all).with(json!({
            "sortDesc": request.is_on("desc"),
            "minified": request.is_on("minified"),
            "include": request.param("include").unwrap_or_default(),
        }));
        for (key, param) in [("sortBy", "sort"), ("filterBy", "filter")] {
            if let Some(value) = request.param(param) {
                page[key] = json!(value);
            }
        }
        page
    }
}

/// A stable sort by a number or by text, which folds ASCII case only. Null sorts last.
pub(super) fn sort_by<T>(entries: &mut Vec<T>, descending: bool, key: impl Fn(&T) -> Value) {
    let fold = |value: Value| {
        value
            .as_str()
            .map(|text| json!(text.to_ascii_lowercase()))
            .unwrap_or(value)
    };
    let mut keyed: Vec<_> = entries
        .drain(..)
        .map(|entry| (fold(key(&entry)), entry))
        .collect();
    keyed.sort_by(|(a, _), (b, _)| {
        let order = a
            .number()
            .total_cmp(&b.number())
            .then(a.text().cmp(b.text()));
        a.is_null().cmp(&b.is_null()).then(if descending {
            Ordering::reverse(order)
        } else {
            order
        })
    });
    entries.extend(keyed.into_iter().map(|(_, entry)| entry));
}

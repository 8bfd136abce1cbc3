//! What a tool is made from. A family's file imports all of it.

mod arguments;
mod context;
mod dates;
mod definition;
mod detail;
mod indexed;
mod paging;
mod position;
mod raw;
mod resolve;
mod schemas;
mod scope;
mod titles;
mod units;

pub use std::rc::Rc;

pub use futures_util::try_join;
pub use schemars::JsonSchema;
pub use serde::{Deserialize, Serialize};
pub use serde_with::skip_serializing_none;

pub use self::arguments::choose;
pub use self::context::{Caller, Context, ReportProgress, ResolvedTitles};
pub use self::dates::{Days, Moment};
pub use self::definition::{Access, Plan, Proposal, Tool, UNTRUSTED_SOURCE};
pub use self::detail::{Detail, Detailed, raw_with};
pub use self::paging::{MAX_LIMIT, PageInfo, Paging, Window};
pub use self::position::Position;
pub use self::raw::{Allowance, MAX_RESULT_BYTES, original_length, raw, raw_episodes};
pub use self::resolve::{Holding, Intent, Reference, matching, pick};
pub use self::scope::{Scope, Scopes};
pub use self::titles::{pick_book, pick_name};
pub use self::units::{Decimal, Iso, non_empty};
pub use crate::abs::lenient::Sourced;
pub use crate::abs::{Id, Route};
pub use crate::error::{Candidate, Code, Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

/// The arguments of a tool that lists one kind of thing in a library.
#[derive(Deserialize, JsonSchema)]
pub struct LibraryPage {
    pub library_id: Option<Reference>,
    #[serde(flatten)]
    pub paging: Paging,
    #[serde(default)]
    pub detail: Detail,
}

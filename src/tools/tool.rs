//! A tool is declared once: its handler's types give the parser and both schemas.

use std::cell::OnceCell;
use std::rc::Rc;

use futures_util::future::{FutureExt, LocalBoxFuture, ready};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use crate::auth::Scope;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::tools::args::clean;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::schemas;
use crate::tools::schemas::Schemas;

pub const UNTRUSTED_SOURCE: &str = "audiobookshelf";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// The tool adds something, and adds another if it is called again.
    Create,
    /// The tool adds something, and calling it again changes nothing.
    Add,
    /// The tool replaces a value.
    Overwrite,
    /// The tool can remove something, so it asks for confirmation.
    Guarded,
    /// The tool can cost money, so it asks for confirmation when the job is large.
    Spend,
}

impl Access {
    pub fn is_gated(self) -> bool {
        matches!(self, Self::Guarded | Self::Spend)
    }
}

/// What a guarded tool is about to do.
pub struct Proposal {
    /// The question for the user. It holds ids and counts, never text from the library.
    pub question: String,
    /// Exactly what would be affected. A yes holds only while this stays the same.
    pub target: String,
}

/// A checked call whose change has not been made yet.
pub struct Plan<R> {
    pub proposal: Option<Proposal>,
    pub action: LocalBoxFuture<'static, Result<R>>,
}

impl<R> Plan<R> {
    pub fn new(
        proposal: Option<Proposal>,
        action: impl Future<Output = Result<R>> + 'static,
    ) -> Self {
        Self {
            proposal,
            action: action.boxed_local(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct RequiredSetting {
    pub name: &'static str,
    pub is_set: fn(&Config) -> bool,
}

type Json = Box<RawValue>;
type Handler = Box<dyn Fn(Rc<Context>, Value, bool) -> LocalBoxFuture<'static, Result<Plan<Json>>>>;

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub access: Access,
    /// The scope that every call needs.
    pub scope: Scope,
    /// The scopes that only some calls need, and ask for with [`Context::require`].
    pub further_scopes: &'static [Scope],
    /// True if the result can hold text that third parties wrote.
    pub is_untrusted: bool,
    /// The lists in its result that `page` and `limit` move through. In `groups/*/books`, `*`
    /// is every entry of a list.
    pub paged_lists: &'static [&'static str],
    /// True if the MCP Apps view can draw the result.
    pub has_view: bool,
    /// True if the tool reaches a server other than Audiobookshelf.
    pub is_open_world: bool,
    /// True if repeating a call changes nothing more.
    pub is_idempotent: bool,
    /// The setting without which the tool is left out.
    pub required_setting: Option<RequiredSetting>,
    /// The presets that include this tool.
    pub presets: &'static [Preset],
    /// Denying the tool of this name denies this tool too, because this one can do the same.
    pub denied_with: Option<&'static str>,
    input_schema: OnceCell<Value>,
    #[cfg(test)]
    pub derive_input_schema: fn() -> Value,
    #[cfg(test)]
    pub derive_output_schema: fn() -> Value,
    handler: Handler,
}

/// A tool that has no handler yet.
pub struct ToolBuilder {
    name: &'static str,
    title: &'static str,
    description: &'static str,
}

impl ToolBuilder {
    /// Completes a tool that changes nothing.
    pub fn reads<A, R, F>(self, handler: fn(Rc<Context>, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + 'static,
    {
        self.writes(Access::Read, handler)
    }

    /// Completes a tool that makes its change without asking.
    pub fn writes<A, R, F>(self, access: Access, handler: fn(Rc<Context>, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + 'static,
    {
        self.build(access, move |cx, args| {
            ready(Ok(Plan::new(None, handler(cx, args))))
        })
    }

    /// Completes a tool that can remove something. Its plan runs once its proposal is confirmed.
    pub fn guards<A, R, F>(self, planner: fn(Rc<Context>, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<Plan<R>>> + 'static,
    {
        self.build(Access::Guarded, planner)
    }

    /// Completes a tool that can cost money. Its plan runs once its proposal is confirmed.
    pub fn spends<A, R, F>(self, planner: fn(Rc<Context>, A) -> F) -> Tool
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<Plan<R>>> + 'static,
    {
        self.build(Access::Spend, planner)
    }

    fn build<A, R, F>(
        self,
        access: Access,
        planner: impl Fn(Rc<Context>, A) -> F + Copy + 'static,
    ) -> Tool
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<Plan<R>>> + 'static,
    {
        let handler = move |cx, arguments, is_untrusted| {
            let plan = async move {
                let arguments = serde_json::from_value(arguments).map_err(|error| {
                    Error::invalid(format!("An argument is not valid: {error}."))
                })?;
                let Plan { proposal, action } = planner(cx, arguments).await?;
                let action = action.map(move |result| with_trust_label(result?, is_untrusted));
                Ok(Plan::new(proposal, action))
            };
            plan.boxed_local()
        };
        Tool {
            name: self.name,
            title: self.title,
            description: self.description,
            access,
            scope: match access {
                Access::Read => Scope::LibraryRead,
                _ => Scope::LibraryWrite,
            },
            further_scopes: &[],
            is_untrusted: true,
            paged_lists: &[],
            has_view: false,
            is_open_world: false,
            is_idempotent: access != Access::Create,
            required_setting: None,
            presets: &[],
            denied_with: None,
            input_schema: OnceCell::new(),
            #[cfg(test)]
            derive_input_schema: crate::tools::generated::plain::<A>,
            #[cfg(test)]
            derive_output_schema: crate::tools::generated::plain::<R>,
            handler: Box::new(handler),
        }
    }
}

impl Tool {
    pub fn named(
        name: &'static str,
        title: &'static str,
        description: &'static str,
    ) -> ToolBuilder {
        ToolBuilder {
            name,
            title,
            description,
        }
    }

    /// Declares that the result holds only ids, numbers and what the operator typed.
    pub fn trusted(mut self) -> Self {
        self.is_untrusted = false;
        self
    }

    /// Replaces the scope that the tool needs by default.
    pub fn needs(mut self, scope: Scope) -> Self {
        self.scope = scope;
        self
    }

    pub fn may_need(mut self, scopes: &'static [Scope]) -> Self {
        self.further_scopes = scopes;
        self
    }

    /// Marks a tool that can make a relative change, which a repeated call makes again.
    pub fn not_idempotent(mut self) -> Self {
        self.is_idempotent = false;
        self
    }

    pub fn open_world(mut self) -> Self {
        self.is_open_world = true;
        self
    }

    /// Leaves the tool out unless the setting `name` is set.
    pub fn only_with(mut self, name: &'static str, is_set: fn(&Config) -> bool) -> Self {
        self.required_setting = Some(RequiredSetting { name, is_set });
        self
    }

    /// Names the lists to shorten when a result is too long. The handler still does the paging.
    pub fn paged(mut self, lists: &'static [&'static str]) -> Self {
        self.paged_lists = lists;
        self
    }

    pub fn with_view(mut self) -> Self {
        self.has_view = true;
        self
    }

    pub fn in_presets(mut self, presets: &'static [Preset]) -> Self {
        self.presets = presets;
        self
    }

    pub fn denied_with(mut self, tool: &'static str) -> Self {
        self.denied_with = Some(tool);
        self
    }

    pub fn schemas(&self) -> Schemas<'static> {
        schemas::of(self.name)
    }

    /// Validates the arguments against the input schema, and normalizes their spelling and order.
    pub fn clean_arguments(&self, arguments: Value) -> Result<Map<String, Value>> {
        let parse = || serde_json::from_str(self.schemas().input.get()).unwrap_or_default();
        clean(arguments, self.input_schema.get_or_init(parse))
    }

    pub async fn plan(&self, cx: Rc<Context>, arguments: Map<String, Value>) -> Result<Plan<Json>> {
        (self.handler)(cx, arguments.into(), self.is_untrusted).await
    }
}

fn with_trust_label<R: Serialize>(result: R, is_untrusted: bool) -> Result<Json> {
    // The label comes first, so that a model reads it before the text it is about.
    #[skip_serializing_none]
    #[derive(Serialize)]
    struct Labelled<R> {
        untrusted: Option<bool>,
        source: Option<&'static str>,
        #[serde(flatten)]
        result: R,
    }
    let labelled = Labelled {
        untrusted: is_untrusted.then_some(true),
        source: is_untrusted.then_some(UNTRUSTED_SOURCE),
        result,
    };
    to_raw_value(&labelled).map_err(|error| {
        Error::new(
            Code::UnexpectedResponse,
            format!("The result cannot be shown: {error}."),
        )
    })
}

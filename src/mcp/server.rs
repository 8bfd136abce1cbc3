//! The state that all requests share: the settings, the ports and the registered tools.

use std::rc::Rc;

use serde_json::value::RawValue;

use super::jsonrpc::Request;
use super::operator_key::OperatorKeyCheck;
use super::tool_filter::{self, HiddenTool};
use super::tool_list::ToolListCache;
use crate::abs::WriteLock;
use crate::auth::Scopes;
use crate::config::{Config, ConfigError};
use crate::outbound::GzipClient;
use crate::ports::Ports;
use crate::tools::{self, Tool};

pub struct Server {
    pub config: Rc<Config>,
    pub ports: Ports,
    pub(super) write_lock: WriteLock,
    pub(super) operator_key: OperatorKeyCheck,
    tools: Vec<Tool>,
    hidden_tools: Vec<HiddenTool>,
    tool_list: ToolListCache,
}

impl Server {
    pub fn new(config: Config, mut ports: Ports) -> Result<Self, ConfigError> {
        let (tools, hidden_tools) = tool_filter::select(tools::registry(), &config)?;
        ports.http = Rc::new(GzipClient(ports.http));
        Ok(Self {
            write_lock: WriteLock::new(ports.clone()),
            operator_key: OperatorKeyCheck::new(&ports),
            config: Rc::new(config),
            ports,
            tools,
            hidden_tools,
            tool_list: ToolListCache::default(),
        })
    }

    /// Marks this server as one of several instances that share only the store, as over HTTP.
    pub fn among_other_instances(mut self) -> Self {
        self.write_lock.has_other_instances = true;
        self
    }

    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// If the settings leave out the tool `name`, a clause that says which setting does.
    pub(super) fn cause_of_hiding(&self, name: &str) -> Option<&str> {
        let hidden = self.hidden_tools.iter().find(|tool| tool.name == name)?;
        Some(&hidden.cause)
    }

    /// The tool that `request` calls.
    pub fn tool_for(&self, request: &Request) -> Option<&Tool> {
        let name = request
            .text("name")
            .filter(|_| request.method == "tools/call")?;
        self.tool(name)
    }

    /// The scopes that some registered tool can use.
    pub fn scopes(&self) -> Scopes {
        let of_tool = |tool: &Tool| tool.further_scopes.iter().copied().chain([tool.scope]);
        self.tools.iter().flat_map(of_tool).collect()
    }

    /// A problem with the settings that the operator should know of, but that does not stop the server.
    pub fn warning(&self) -> Option<&'static str> {
        let wants_insecure_tls = self
            .config
            .upstream
            .as_ref()
            .is_some_and(|upstream| upstream.insecure_tls);
        (wants_insecure_tls && !self.ports.network.can_skip_certificate_check).then_some(
            "This runtime cannot honour AUDIOBOOKSHELF_INSECURE_TLS, and checks certificates as usual. \
             For a self-signed one, use the audiobookshelf-mcp program.",
        )
    }

    pub(super) fn tool_list(&self) -> &RawValue {
        self.tool_list
            .get(&self.tools, self.config.sign_in.is_some())
    }
}

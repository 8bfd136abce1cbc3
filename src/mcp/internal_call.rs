//! Resources and completions read through tools, and so obey the same filters, scopes and limits.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::call::{self, Outcome};
use super::jsonrpc::{Request, RpcError};
use super::messages::CallToolResult;
use super::peer::Peer;
use super::server::Server;

/// The result of the read-only tool `name`, or `None` if that is not registered.
pub(super) async fn call_tool(
    server: &Rc<Server>,
    peer: &Peer,
    name: &str,
    arguments: Value,
) -> Result<Option<CallToolResult>, RpcError> {
    let Some(tool) = server.tool(name) else {
        return Ok(None);
    };
    let request = Request {
        id: Value::Null,
        method: "tools/call".into(),
        params: Map::from_iter([("arguments".into(), arguments)]),
    };
    match call::call(server, tool, &request, peer).await {
        Outcome::Result(result) => Ok(Some(result)),
        Outcome::Ask(_) => Ok(None),
        Outcome::Denied(_, error) => {
            let rpc_error = RpcError::invalid_request(&error.message);
            Err(RpcError {
                denial: Some(error.into()),
                ..rpc_error
            })
        }
    }
}

pub(super) fn structured_content(result: &CallToolResult) -> Value {
    serde_json::from_str(result.json.get()).unwrap_or_default()
}

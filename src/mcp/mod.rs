//! The Model Context Protocol, apart from its transports: messages, dispatch, confirmation and
//! truncation.

mod call;
mod client;
mod completion;
mod confirmation;
mod connection;
mod dispatch;
mod elicitation;
mod internal_call;
mod interrupted;
mod jsonrpc;
mod lines;
mod messages;
mod operator_key;
mod peer;
mod prompts;
mod resources;
mod revision;
mod server;
mod task_queue;
mod tool_filter;
mod tool_list;
mod truncation;
mod view;

pub use self::client::Client;
pub use self::confirmation::CONFIRMATION_LIFETIME;
pub use self::connection::{CompletionGuard, Connection};
pub use self::dispatch::Step;
pub use self::elicitation::{Answer, Dialog};
pub use self::interrupted::answer_interrupted;
pub use self::jsonrpc::{
    Incoming, MAX_MESSAGE_BYTES, Message, Request, Response, RpcError, estimated_size,
};
pub use self::lines::LineSplitter;
pub use self::peer::{Outbox, Peer};
pub use self::revision::Revision;
pub use self::server::Server;
pub use self::task_queue::TaskQueue;

#[cfg(test)]
pub(crate) mod tests;

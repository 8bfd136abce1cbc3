//! The Model Context Protocol: JSON-RPC, revisions, the confirmation gate and the result budget.

mod begun_writes;
mod budget;
mod call;
mod completion;
mod connection;
mod dialog;
mod gate;
mod interrupted;
mod jsonrpc;
mod lines;
mod listing;
mod lookup;
mod operator_key;
mod prompts;
mod resources;
mod result;
mod revision;
mod selection;
mod server;
mod view;
mod write_lock;

pub use self::begun_writes::BegunWrites;
pub use self::connection::{Connection, Receipt};
pub use self::dialog::{Answer, Dialog};
pub use self::gate::CONFIRMATION_LIFETIME;
pub use self::interrupted::answer_interrupted;
pub use self::jsonrpc::{
    Incoming, MAX_MESSAGE_BYTES, Message, Request, Response, RpcError, weight,
};
pub use self::lines::Lines;
pub use self::revision::{Client, Revision};
pub use self::server::{Outbox, Peer, Server, Step};

#[cfg(test)]
pub(crate) mod tests;

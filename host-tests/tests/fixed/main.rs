//! Tests that choose their own runtime and always use the mock, so they need to run only once.

mod mock_exits;
mod mock_replay;

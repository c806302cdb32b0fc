//! The values that every other part passes around: ids, paths, events, sessions and findings. None does I/O.

pub mod delegation;
pub mod error;
pub mod event;
pub mod evidence;
pub mod finding;
pub mod folders;
pub mod gaps;
pub mod hook;
pub mod ids;
pub mod path;
pub mod role;
pub mod rule_id;
pub mod run_cases;
pub mod run_scope;
pub mod session;
pub mod shard;
pub mod test_name;
pub mod test_run;

//! What an agent's steps amount to, whichever agent took them: writes, test runs and delegations.

pub mod briefs;
mod drafts;
pub mod edit;
mod interpret;
pub mod patch;
mod roots;
mod shell;
mod step;

pub use self::drafts::{Draft, Drafts, FileContent};
pub use self::interpret::{Interpreter, InterpreterMemory};
pub use self::roots::{Roots, join};
pub use self::shell::{CallRole, CallTarget, ShellMode, WrittenCall, written_calls};
pub use self::shell::{RevisedRun, is_named_like_a_log, only_looks_around, test_scope};
pub use self::step::{CallEnding, Step};

mod install;
mod pre_push;
mod script;

use super::Verdict;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the pre-push hook to this repository; an existing hook is kept, and runs first
    Install {
        /// Also record this branch's agent sessions at each commit
        #[arg(long)]
        record: bool,
    },
    /// Remove the hooks, and put back those that were there before
    Uninstall,
    /// Audit each ref that git names on standard input; this is what the hook runs
    PrePush(Box<pre_push::Args>),
}

pub fn run(args: Args) -> Result<Verdict> {
    match args.action {
        Action::PrePush(args) => return pre_push::run(*args),
        Action::Install { record } => install::install(record)?,
        Action::Uninstall => install::uninstall()?,
    }
    Ok(Verdict::Passed)
}

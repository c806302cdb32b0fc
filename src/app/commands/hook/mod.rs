pub mod agents;
mod install;
mod pre_push;
mod script;
mod seal;

use super::ExitVerdict;
use crate::agents::GuardedAgent;
use crate::model::error::Result;

#[derive(clap::Args)]
pub struct HookArgs {
    #[command(subcommand)]
    action: HookCommand,
}

#[derive(clap::Subcommand)]
enum HookCommand {
    /// Add the pre-push hook to this repository; an existing hook is kept, and runs first
    Install {
        /// Also record this branch's agent sessions at each commit
        #[arg(long)]
        record: bool,
        #[command(flatten)]
        chosen: AgentChoice,
    },
    /// Remove the hooks, and put back those that were there before
    Uninstall(AgentChoice),
    /// Audit each ref that git names on standard input; this is what the hook runs
    PrePush(Box<pre_push::PrePushArgs>),
}

#[derive(clap::Args)]
struct AgentChoice {
    /// Act on the guard of this coding agent, not on git's hooks; may be repeated
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = agents::name_parser())]
    agents: Vec<GuardedAgent>,
}

pub fn run(args: HookArgs) -> Result<ExitVerdict> {
    match args.action {
        HookCommand::PrePush(args) => return pre_push::run(*args),
        HookCommand::Install { record, chosen } => {
            if !chosen.agents.is_empty() {
                agents::install(&chosen.agents)?;
            }
            if record || chosen.agents.is_empty() {
                install::install(record)?;
            }
        }
        HookCommand::Uninstall(chosen) if chosen.agents.is_empty() => install::uninstall()?,
        HookCommand::Uninstall(chosen) => agents::uninstall(&chosen.agents)?,
    }
    Ok(ExitVerdict::Passed)
}

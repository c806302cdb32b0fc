//! The command line.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::commands::{ExitVerdict, audit, events, explain, hook, init, record, tasks, waive};
use super::guard;
use crate::model::error::{Context, Result, refuse};
use crate::policy::Policy;
use crate::ui::console;

/// Checks that a change was built test-first, and that its coding agents kept to their gates.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 passed, 1 findings, 2 could not audit.")]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    #[command(flatten)]
    audit: audit::AuditArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show how a task list is read: kinds and links
    Tasks(tasks::TasksArgs),
    /// Show how a transcript is read
    Events(events::EventsArgs),
    /// List the rules, or print one's page
    Explain(explain::ExplainArgs),
    /// Accept a finding, with a reason
    Waive(Box<waive::WaiveArgs>),
    /// Store this branch's sessions in the repository, for CI
    Record(record::RecordArgs),
    /// Write a policy and a workflow for this repository
    Init(init::InitArgs),
    /// Audit before each push, or guard a coding agent while it works
    Hook(hook::HookArgs),
    /// Judge one step of a coding agent, given on standard input; this is what its hooks run
    Guard,
    /// Print the JSON Schema of the policy file
    Schema,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    if is_called_by_agent() {
        guard::run();
        return ExitCode::SUCCESS;
    }
    // A fault of ours must read as "could not audit", like any other.
    let outcome = std::panic::catch_unwind(|| parse().and_then(run));
    match outcome
        .unwrap_or_else(|_| Err(refuse("tdd-audit failed on this input", "please report it, with the lines above")))
    {
        Ok(ExitVerdict::Passed) => ExitCode::SUCCESS,
        Ok(ExitVerdict::Failed) => ExitCode::from(1),
        Err(error) => {
            console::error(&error);
            ExitCode::from(2)
        }
    }
}

/// An agent takes exit status 2 for a denial. So the guard passes over arguments that it does not know.
fn is_called_by_agent() -> bool {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().is_some_and(|first| first == "guard") && !arguments.any(|later| later == "--help" || later == "-h")
}

fn parse() -> Result<Cli> {
    let matches = match Cli::command().try_get_matches() {
        Ok(matches) => matches,
        // The message quotes the argument, so it must be printed as our own are.
        Err(error) if error.use_stderr() => {
            anyhow::bail!("{}", error.to_string().trim_start_matches("error: ").trim_end())
        }
        Err(help) => help.exit(),
    };
    let audit = audit::AuditArgs::augment_args(clap::Command::new(""));
    let stray = audit
        .get_arguments()
        .find(|argument| matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine));
    if let (Some(command), Some(argument)) = (matches.subcommand_name(), stray) {
        let name = argument.get_long().map_or("a range".into(), |name| format!("--{name}"));
        return Err(refuse(format!("{name} would be ignored before `{command}`"), "put options after their command"));
    }
    Ok(Cli::from_arg_matches(&matches)?)
}

fn run(cli: Cli) -> Result<ExitVerdict> {
    if let Some(folder) = &cli.folder {
        std::env::set_current_dir(folder).with_context(|| format!("cannot enter {}", folder.display()))?;
    }
    match cli.command {
        None => return audit::run(cli.audit),
        Some(Command::Hook(args)) => return hook::run(args),
        Some(Command::Tasks(args)) => tasks::run(args)?,
        Some(Command::Events(args)) => events::run(args)?,
        Some(Command::Explain(args)) => explain::run(args)?,
        Some(Command::Waive(args)) => waive::run(*args)?,
        Some(Command::Record(args)) => record::run(args)?,
        Some(Command::Init(args)) => init::run(args)?,
        Some(Command::Guard) => guard::run(),
        Some(Command::Schema) => console::print(&Policy::schema()?)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
            console::print(&String::from_utf8(script)?)?;
        }
    }
    Ok(ExitVerdict::Passed)
}

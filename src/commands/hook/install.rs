//! Adds and removes the hooks. Nothing that someone else wrote is ever overwritten or deleted.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::script::{self, Hook};
use crate::error::{Context, Result, refuse};
use crate::files;
use crate::history::Repository;
use crate::report::console;
use crate::text::{self, pattern};

pub fn install(record: bool) -> Result<()> {
    let folder = Repository::discover()?.hook_folder()?;
    let hooks = [Some(Hook::PrePush), record.then_some(Hook::PreCommit)];
    let slots = hooks.into_iter().flatten().map(|hook| Slot::read(&folder.path, hook)).collect::<Result<Vec<_>>>()?;
    slots.iter().try_for_each(Slot::check_free)?;
    // A folder that others share must not learn this machine's paths.
    let program = if folder.is_private { env::current_exe()?.display().to_string() } else { String::new() };
    let program = shlex::try_quote(&program)?;
    slots.iter().try_for_each(|slot| console::say(&slot.fill(&program)?))?;
    if !folder.is_private {
        console::say("That folder is outside .git, so every clone or repository that shares it gets the hook too.")?;
    }
    Ok(())
}

pub fn uninstall() -> Result<()> {
    let folder = Repository::discover()?.hook_folder()?;
    let slots = [Slot::read(&folder.path, Hook::PrePush)?, Slot::read(&folder.path, Hook::PreCommit)?];
    if slots.iter().all(|slot| matches!(slot.occupant, Occupant::Nobody | Occupant::Other { .. })) {
        return console::say(&format!("No hook of tdd-audit is in {}", folder.path.display()));
    }
    slots.iter().try_for_each(Slot::clear)
}

/// The place of one hook.
struct Slot {
    hook: Hook,
    path: PathBuf,
    /// Where an earlier hook is kept, and run from.
    kept: PathBuf,
    occupant: Occupant,
}

enum Occupant {
    Nobody,
    Ours,
    /// A script that runs tdd-audit, as someone wrote or edited it.
    Adapted,
    Other {
        can_move: bool,
    },
}

impl Slot {
    fn read(folder: &Path, hook: Hook) -> Result<Self> {
        let path = folder.join(hook.to_string());
        let bytes = files::read_if_present(&path)?;
        let occupant = match bytes.as_deref().map(text::decode) {
            None if path.is_symlink() => Occupant::Other { can_move: false },
            None => Occupant::Nobody,
            Some(script) if script::is_untouched(&script) => Occupant::Ours,
            Some(script) if hook.is_run_by(&script) => Occupant::Adapted,
            Some(script) => Occupant::Other { can_move: !is_tied_to_its_name(&script) },
        };
        Ok(Self { hook, path, kept: folder.join(format!("{hook}.before-tdd-audit")), occupant })
    }

    fn check_free(&self) -> Result<()> {
        let cause = match self.occupant {
            Occupant::Other { can_move: false } => "belongs to a hook manager, or depends on its own name".into(),
            Occupant::Other { .. } if is_taken(&self.kept) => format!("exists, and so does {}", self.kept.display()),
            _ => return Ok(()),
        };
        Err(refuse(
            format!("{} {cause}; nothing was changed", self.path.display()),
            format!("have it run `{}`; docs/hooks.md has recipes for pre-commit, lefthook and husky", self.hook.line()),
        ))
    }

    fn fill(&self, program: &str) -> Result<String> {
        let path = self.path.display();
        match self.occupant {
            Occupant::Adapted => return Ok(format!("{path} already runs tdd-audit, and was left as it is")),
            Occupant::Other { .. } => rename(&self.path, &self.kept)?,
            Occupant::Nobody | Occupant::Ours => {}
        }
        if let Err(error) = write_executable(&self.path, &self.hook.script(program)) {
            if matches!(self.occupant, Occupant::Other { .. }) {
                rename(&self.kept, &self.path)?;
            }
            return Err(error);
        }
        let earlier =
            is_taken(&self.kept).then(|| format!("\nThe earlier hook runs first, as {}", self.kept.display()));
        Ok(format!("Installed {path}{}", earlier.unwrap_or_default()))
    }

    fn clear(&self) -> Result<()> {
        let path = self.path.display();
        match self.occupant {
            Occupant::Ours if is_taken(&self.kept) => {
                rename(&self.kept, &self.path)?;
                console::say(&format!("Put the earlier {path} back"))
            }
            Occupant::Ours => {
                fs::remove_file(&self.path).with_context(|| format!("cannot remove {path}"))?;
                console::say(&format!("Removed {path}"))
            }
            Occupant::Adapted => {
                console::say(&format!("{path} was written or edited by hand: take tdd-audit out of it"))
            }
            Occupant::Nobody | Occupant::Other { .. } => Ok(()),
        }
    }
}

/// A manager writes its hook again. A script that looks at its own path, or reads in another that
/// may, can pick its work by the name that it runs under.
fn is_tied_to_its_name(script: &str) -> bool {
    pattern!(r"lefthook|husky|pre-commit\.com|\$\{?0|BASH_SOURCE|argv\[0\]|__file__|__FILE__|(?m:^[ \t]*(\.|source) )")
        .is_match(script)
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
}

fn write_executable(path: &Path, script: &str) -> Result<()> {
    files::write_atomically(path, script.as_bytes())?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .with_context(|| format!("cannot make {} executable", path.display()))?;
    Ok(())
}

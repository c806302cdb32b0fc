//! Adds and removes the hooks. Nothing that someone else wrote is ever overwritten or deleted.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::script::Hook;
use super::seal::Seal;
use crate::git::Repository;
use crate::model::error::{Context, Result, refuse};
use crate::system::files;
use crate::text::{self, pattern};
use crate::ui::console;

pub fn install(record: bool) -> Result<()> {
    let folder = Repository::discover()?.hook_folder()?;
    let mut slots = vec![HookSlot::read(&folder.path, Hook::PrePush)?];
    if record {
        slots.push(HookSlot::read(&folder.path, Hook::PreCommit)?);
    }
    slots.iter().try_for_each(HookSlot::check_free)?;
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
    let slots = [HookSlot::read(&folder.path, Hook::PrePush)?, HookSlot::read(&folder.path, Hook::PreCommit)?];
    if slots.iter().all(|slot| matches!(slot.existing, ExistingHook::Absent | ExistingHook::Other { .. })) {
        return console::say(&format!("No hook of tdd-audit is in {}", folder.path.display()));
    }
    slots.iter().try_for_each(HookSlot::clear)
}

/// The place of one hook.
struct HookSlot {
    hook: Hook,
    path: PathBuf,
    /// Where an earlier hook is kept, and run from.
    kept: PathBuf,
    /// Where release 0.1 kept an earlier hook.
    formerly_kept: PathBuf,
    existing: ExistingHook,
}

enum ExistingHook {
    Absent,
    Ours,
    /// A script that runs tdd-audit, as someone wrote or edited it.
    Adapted,
    Other {
        can_move: bool,
    },
}

impl HookSlot {
    fn read(folder: &Path, hook: Hook) -> Result<Self> {
        let path = folder.join(hook.to_string());
        let bytes = files::read_if_present(&path)?;
        let existing = match bytes.as_deref().map(text::decode) {
            None if path.is_symlink() => ExistingHook::Other { can_move: false },
            None => ExistingHook::Absent,
            Some(script) if Seal::SHELL.is_unbroken_on(&script) => ExistingHook::Ours,
            Some(script) if hook.is_run_by(&script) => ExistingHook::Adapted,
            Some(script) => ExistingHook::Other { can_move: !is_tied_to_its_name(&script) },
        };
        // With a dot in its name, Node would take the rest for an extension and refuse to run it.
        let kept = folder.join(format!("{hook}-before-tdd-audit"));
        let formerly_kept = folder.join(format!("{hook}.before-tdd-audit"));
        Ok(Self { hook, path, kept, formerly_kept, existing })
    }

    fn check_free(&self) -> Result<()> {
        let cause = match self.existing {
            ExistingHook::Other { can_move: false } => {
                "belongs to a hook manager, or may depend on its own name".into()
            }
            ExistingHook::Other { .. } if self.keeps_another_hook() => {
                format!("exists, and so does {}", self.kept.display())
            }
            _ => return Ok(()),
        };
        Err(refuse(
            format!("{} {cause}; nothing was changed", self.path.display()),
            format!("have it run `{}`; docs/hooks.md has recipes for pre-commit, lefthook and husky", self.hook.line()),
        ))
    }

    /// Whether a different hook is kept already. An interrupted install leaves a copy of the same one, which is fine.
    fn keeps_another_hook(&self) -> bool {
        is_taken(&self.kept) && fs::read(&self.kept).ok() != fs::read(&self.path).ok()
    }

    /// Installs our hook, and says what it did. The earlier hook stays in its place until ours replaces it in one step.
    fn fill(&self, program: &str) -> Result<String> {
        let path = self.path.display();
        let has_former_name = is_taken(&self.formerly_kept) && !is_taken(&self.kept);
        match self.existing {
            ExistingHook::Adapted => return Ok(format!("{path} already runs tdd-audit, and was left as it is")),
            ExistingHook::Other { .. } => copy(&self.path, &self.kept)?,
            ExistingHook::Ours if has_former_name => copy(&self.formerly_kept, &self.kept)?,
            ExistingHook::Absent | ExistingHook::Ours => {}
        }
        files::write_with_permissions(&self.path, self.hook.script(program).as_bytes(), executable())?;
        if has_former_name && matches!(self.existing, ExistingHook::Ours) {
            files::remove_if_present(&self.formerly_kept)?;
        }
        let earlier =
            is_taken(&self.kept).then(|| format!("\nThe earlier hook runs first, as {}", self.kept.display()));
        Ok(format!("Installed {path}{}", earlier.unwrap_or_default()))
    }

    fn clear(&self) -> Result<()> {
        let path = self.path.display();
        let earlier = [&self.kept, &self.formerly_kept].into_iter().find(|kept| is_taken(kept));
        match (&self.existing, earlier) {
            (ExistingHook::Ours, Some(earlier)) => {
                fs::rename(earlier, &self.path).with_context(|| format!("cannot put {path} back"))?;
                console::say(&format!("Put the earlier {path} back"))
            }
            (ExistingHook::Ours, None) => {
                files::remove_if_present(&self.path)?;
                console::say(&format!("Removed {path}"))
            }
            (ExistingHook::Adapted, _) => {
                console::say(&format!("{path} was written or edited by hand: take tdd-audit out of it"))
            }
            (ExistingHook::Absent | ExistingHook::Other { .. }, _) => Ok(()),
        }
    }
}

/// Whether a hook may stop working under another name.
///
/// A manager writes its hook again. A script that looks at its own path, or reads in another that may, can pick its
/// work by the name that it runs under. So can a compiled program, and its text does not tell.
fn is_tied_to_its_name(script: &str) -> bool {
    let is_managed = pattern!(r"lefthook|husky|pre-commit\.com").is_match(script);
    let reads_its_name = pattern!(
        r"\$\{?0|BASH_SOURCE|argv\[0\]|__file__|__FILE__|__filename|import\.meta|PROGRAM_NAME|process\.argv(\[1\]|[^\[.])"
    );
    let reads_another_script = pattern!(r#"(?m)^[ \t]*(\.|source) |(require\(|import\(?|from) *["']\."#);
    is_managed || script.contains('\0') || reads_its_name.is_match(script) || reads_another_script.is_match(script)
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Copies a hook. A link is copied as a link, so that it goes on following its target.
fn copy(from: &Path, to: &Path) -> Result<()> {
    #[cfg(unix)]
    if let Ok(target) = fs::read_link(from) {
        files::remove_if_present(to)?;
        return std::os::unix::fs::symlink(target, to).with_context(|| copy_failure(from, to));
    }
    let permissions = fs::metadata(from).with_context(|| copy_failure(from, to))?.permissions();
    files::write_with_permissions(to, &fs::read(from).with_context(|| copy_failure(from, to))?, Some(permissions))
}

fn copy_failure(from: &Path, to: &Path) -> String {
    format!("cannot copy {} to {}", from.display(), to.display())
}

#[cfg(unix)]
fn executable() -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn executable() -> Option<fs::Permissions> {
    None
}

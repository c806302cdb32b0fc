use super::Verdict;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Verdict> {
    anyhow::bail!("`hook` is not built yet")
}

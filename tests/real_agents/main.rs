//! The guard inside the real coding agents, each against a scripted model. `.ci/agents` installs them.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
pub mod support;

mod agents;
mod harness;
mod stories;

/// A module with one test for each story that an agent is told. `all` stands for those that fit every agent.
macro_rules! tests_of {
    ($module:ident, $agent:expr, all $(, $further:ident)*) => {
        tests_of!(
            $module,
            $agent,
            an_early_write_is_denied,
            test_first_work_is_never_interrupted,
            code_before_its_test_draws_advice_and_is_sent_back,
            a_missing_binary_blocks_nothing
            $(, $further)*
        );
    };
    ($module:ident, $agent:expr, $($story:ident),*) => {
        mod $module {
            use crate::agents::*;
            $(
                #[test]
                #[ignore = "needs the agents that .ci/agents installs"]
                fn $story() {
                    crate::stories::$story(&$agent);
                }
            )*
        }
    };
}

tests_of!(claude, ClaudeCode::Settings, all, a_subagent_is_guarded_too, following_the_help_lets_it_stop);
tests_of!(claude_plugin, ClaudeCode::Plugin, an_early_write_is_denied);
tests_of!(codex, Codex::DirectTools, all);
tests_of!(codex_code_mode, Codex::CodeMode, all, a_subagent_is_guarded_too);
tests_of!(copilot, CopilotCli::OwnHooks, all, a_subagent_is_guarded_too);
tests_of!(
    copilot_with_two_sets_of_hooks,
    CopilotCli::ClaudesHooksToo,
    an_early_write_is_denied,
    code_before_its_test_draws_advice_and_is_sent_back,
    a_subagent_is_guarded_too
);
tests_of!(gemini, GeminiCli, all, a_subagent_is_guarded_too);
tests_of!(opencode_1, OpenCode::One, all, a_subagent_is_guarded_too);
tests_of!(opencode_2, OpenCode::Two, all, a_subagent_is_guarded_too, following_the_help_lets_it_stop);
tests_of!(pi, Pi, all);

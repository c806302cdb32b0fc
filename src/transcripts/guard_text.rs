//! How the guard's own words start. They come back in transcripts, as a call's error or in the user's role.

/// Starts all that the guard says.
pub const GUARD_PREFIX: &str = "tdd-audit guard:";

/// Starts the reason for which the guard denies a call.
pub const DENIAL_PREFIX: &str = "tdd-audit guard: denied";

/// Whether a message in the user's role is the guard sending the agent back.
pub fn is_from_guard(message: &str) -> bool {
    message.trim_start().starts_with(GUARD_PREFIX)
}

/// Whether a call's error is the guard's denial. That may quote a test whose name reads like a timeout or a count.
pub fn is_denial(error: &str) -> bool {
    error.contains(DENIAL_PREFIX)
}

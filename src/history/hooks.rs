//! Where git looks for hooks.

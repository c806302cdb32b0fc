//! Writing a commit out as files.

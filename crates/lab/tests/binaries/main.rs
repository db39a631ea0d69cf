//! padmap against binaries that the installed tools build. A missing tool fails; nothing is skipped.

mod formats;

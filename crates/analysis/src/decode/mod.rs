//! `decode`.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use padmap_model::{Diagnostic, Severity};

use crate::paint::printable;

/// Each with its file, its line and a caret.
pub fn write_diagnostics(diagnostics: &[Diagnostic], color: bool, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    for diagnostic in diagnostics {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)));
        if let Some(excerpt) = &diagnostic.excerpt {
            let snippet = Snippet::source(&excerpt.text)
                .path(printable(&excerpt.location.file))
                .line_start(excerpt.location.line as usize);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(excerpt.span.clone())));
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        writeln!(out, "{}", renderer.render(&[group]))?;
    }
    Ok(())
}

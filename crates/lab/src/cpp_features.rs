//! Records the feature macros of C++ compilers and libraries. `padmap-source`'s `toolchain/cpp_features.rs` reads them.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::compiler::RealCompiler;
use crate::words;

const STANDARDS: [&str; 6] = ["98", "11", "14", "17", "20", "23"];
const ATTRIBUTES: &str = "assume carries_dependency deprecated fallthrough likely maybe_unused nodiscard noreturn unlikely gnu::aligned \
    gnu::always_inline gnu::cold gnu::const gnu::deprecated gnu::fallthrough gnu::hot gnu::noinline gnu::nonnull gnu::noreturn gnu::packed \
    gnu::pure gnu::unused gnu::warn_unused_result clang::fallthrough clang::lifetimebound clang::musttail clang::no_destroy clang::reinitializes \
    clang::require_constant_initialization clang::trivial_abi clang::warn_unused_result gsl::Owner gsl::Pointer msvc::forceinline";
const FEATURES: &str = "access_control_sfinae aggregate_nsdmi alias_templates alignas alignof atomic attributes auto_type binary_literals constexpr \
    contextual_conversions decltype decltype_auto decltype_incomplete_return_types default_function_template_args defaulted_functions \
    delegating_constructors deleted_functions exceptions explicit_conversions fixed_enum generalized_initializers generic_lambdas implicit_moves \
    inheriting_constructors init_captures inline_namespaces lambdas local_type_template_args noexcept nonstatic_member_init nullptr \
    override_control range_for raw_string_literals reference_qualified_functions relaxed_constexpr return_type_deduction rtti rvalue_references \
    static_assert strong_enums thread_local trailing_return unicode_literals unrestricted_unions user_literals variable_templates variadic_templates";

pub fn file() -> Result<String> {
    let mut rows: BTreeMap<String, [Option<String>; 6]> = BTreeMap::new();
    for (name, library) in [("gcc", "libstdc++"), ("clang", "libc++")] {
        let compiler = RealCompiler::named(&format!("x86_64-linux-gnu:{name}"))?;
        let mut questions: Vec<_> =
            words(ATTRIBUTES).into_iter().map(|word| ("__has_cpp_attribute", word)).collect();
        for question in ["__has_feature", "__has_extension"].into_iter().filter(|_| name == "clang") {
            questions.extend(words(FEATURES).iter().map(|word| (question, format!("cxx_{word}"))));
        }
        let asked: String =
            questions.iter().map(|(question, word)| format!("= {question}({word})\n")).collect();
        for (column, standard) in STANDARDS.iter().enumerate() {
            let stdlib = if name == "clang" { "-stdlib=libc++" } else { "" };
            let run = |more: &str, source: &str| {
                compiler.printed(
                    &words(&format!("-xc++ -std=gnu++{standard} {stdlib} -E {more}")),
                    source.as_bytes(),
                )
            };
            for line in run("-dM", "#include <version>")?.lines() {
                let source = match &words(line)[..] {
                    [_, macro_name, value] if macro_name.starts_with("__cpp_lib_") => {
                        Some((format!("{library} {macro_name}"), value.clone()))
                    }
                    [_, macro_name, value]
                        if ["__cpp_", "__GXX_RTTI", "__GXX_WEAK", "__GXX_EXP", "__EXCEPTIONS"]
                            .iter()
                            .any(|start| macro_name.starts_with(start)) =>
                    {
                        Some((format!("{name} {macro_name}"), value.clone()))
                    }
                    _ => None,
                };
                source
                    .into_iter()
                    .for_each(|(key, value)| rows.entry(key).or_default()[column] = Some(value));
            }
            // G++ has no `::` in attributes before C++11.
            let answers = if column == 0 && name == "gcc" { String::new() } else { run("-P", &asked)? };
            for ((question, word), answer) in
                questions.iter().zip(answers.lines().filter_map(|line| line.strip_prefix("= ")))
            {
                rows.entry(format!("{name}:{question} {word}")).or_default()[column] =
                    Some(answer.to_owned());
            }
        }
    }
    Ok(rows
        .into_iter()
        .map(|(key, values)| {
            format!("{key} {}\n", values.map(|value| value.unwrap_or("-".to_owned())).join(" "))
        })
        .collect())
}

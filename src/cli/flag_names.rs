//! Words the library's errors and warnings for someone at a command line.

use crate::{Diagnostic, api_names as api};

const FLAGS: &[(&str, &str)] = &[
    (api::INSTRUMENT, "`vkprintf lower`"),
    (api::HASH_FORMATS, "--hash-formats"),
    (api::LANGUAGE, "--language"),
    (api::STAGE, "--stage"),
    (api::SOURCE_ENTRY, "--entry"),
    (api::DEFINES, "-D"),
    (api::COMPILER_FLAGS, "--compiler-flag"),
    (api::OVERRIDES, "--set"),
    (api::INCLUDE_DIRS, "-I"),
    (api::OPEN_VALIDATED, "--validate"),
    (api::SUBGROUP_SIZE, "--subgroup-size"),
    (api::ENTRY, "--entry"),
    (api::GROUPS, "--groups"),
    (api::SIZE, "--size"),
    (api::VERTICES, "--vertices"),
    (api::INDICES, "--indices"),
    (api::INSTANCES, "--instances"),
    (api::PER_INSTANCE, "--per-instance"),
    (api::BLEND, "--blend"),
    (api::STEPS, "--steps"),
    (api::SWAPS, "--swap"),
    (api::EACH, "--each"),
    (api::BIND, "--bind"),
    (api::NEXT_PASS, "--then"),
    (api::FILTER, "--at"),
    (api::VERTEX_FILTER, "--at-vertex"),
    (api::STEP_FILTER, "--at-step"),
    (api::BUFFER_SIZE, "--buffer-size"),
    (api::MAX_BUFFER_SIZE, "--max-buffer-size"),
    (api::SET, "--set"),
    (api::LENGTHS, "--len"),
    (api::SAMPLERS, "--sampler"),
    (api::READ_BACK, "--dump"),
    (api::EXPECT, "--expect"),
    (api::EXPECT_CAPTURED, "--expect-captured"),
];

/// The diagnostic with a flag in place of each name from the library's API.
pub fn reword(diagnostic: &Diagnostic) -> Diagnostic {
    let with_flags =
        |text: &str| FLAGS.iter().fold(text.to_owned(), |text, (name, flag)| text.replace(name, flag));
    Diagnostic {
        message: with_flags(&diagnostic.message),
        help: diagnostic.help.as_deref().map(with_flags),
        ..diagnostic.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::FLAGS;

    #[test]
    fn every_name_of_the_api_has_a_flag() {
        let declarations =
            include_str!("../api_names.rs").lines().filter(|line| line.starts_with("pub const"));
        let names: Vec<&str> = declarations.filter_map(|line| line.split('"').nth(1)).collect();
        assert_eq!(names, FLAGS.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
}

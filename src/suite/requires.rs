//! Judges the words of `REQUIRES`, so that a slip of the hand never turns a test into a skip.

use super::Test;
use crate::diagnostic::error;
use crate::run::Device;
use crate::{Result, frontend, gpu};

const PROGRAMS: [&str; 8] =
    ["slangc", "dxc", "spirv-as", "spirv-dis", "spirv-opt", "spirv-val", "glslangValidator", "glslc"];
const DRIVER: &str = "lavapipe";
const NVIDIA: &str = "nvidia";
const ANY_HLSL_COMPILER: &str = "hlsl";
const LOOP_BUDGET: &str = "loop-budget";
const ANY_CPU_DRIVER: &str = "cpu";

/// Why the test cannot run here, if it cannot. Fails on a misspelt word.
pub fn unmet(test: &Test, device: &Device) -> Result<Option<String>> {
    let mut first_reason = None;
    for (line, word) in &test.requires {
        let (is_wanted, word) = word.strip_prefix('!').map_or((true, &word[..]), |word| (false, word));
        let reason = match device.supports(word) || is_installed(word) {
            true => (!is_wanted).then(|| format!("is not for {word}")),
            false => Some(reason_for(word).map_err(|error| error.at_row(test.file.line(*line)))?)
                .filter(|_| is_wanted),
        };
        first_reason = first_reason.or(reason);
    }
    Ok(first_reason)
}

/// Whether no GPU would run it.
pub fn is_for_cpus(test: &Test) -> bool {
    let rules_gpus_out =
        |word: &str| word == ANY_CPU_DRIVER || word == LOOP_BUDGET || word.starts_with(DRIVER);
    test.requires.iter().any(|(_, word)| rules_gpus_out(word))
}

fn is_installed(word: &str) -> bool {
    match word {
        ANY_HLSL_COMPILER => frontend::HLSL_COMPILERS.into_iter().any(is_installed),
        _ => !word.contains('/') && which::which(word).is_ok(),
    }
}

fn reason_for(word: &str) -> Result<String> {
    match word {
        ANY_HLSL_COMPILER => Ok("needs dxc or slangc, and neither is on the PATH".to_owned()),
        DRIVER | NVIDIA => Ok(format!("needs {word}")),
        _ if word.strip_prefix("lavapipe-").is_some_and(|major| major.parse::<u32>().is_ok()) => {
            Ok(format!("needs {word}"))
        }
        LOOP_BUDGET => Ok("needs a driver that ends long loops".to_owned()),
        ANY_CPU_DRIVER => Ok("needs a driver that runs on the CPU".to_owned()),
        _ if PROGRAMS.contains(&word) => Ok(format!("needs {word}, which is not on the PATH")),
        _ if gpu::is_vulkan_name(word) => Ok(format!("needs {word}, which the device lacks")),
        _ => match meant_by(word) {
            Some(name) => {
                Err(error!(Usage, "REQUIRES has `{word}`, which is no feature, extension or program")
                    .help(format!("did you mean `{name}`?")))
            }
            // Any program may be named, and Vulkan keeps growing.
            None => Ok(format!(
                "needs {word}, which is no feature or extension that is known, and not on the PATH"
            )),
        },
    }
}

/// The known name that is a few slips from the word, or else the shortest that ends in it.
fn meant_by(word: &str) -> Option<&'static str> {
    let known =
        || gpu::vulkan_names().chain(PROGRAMS).chain([DRIVER, NVIDIA, LOOP_BUDGET, ANY_HLSL_COMPILER]);
    let word = word.to_lowercase();
    if word == "llvmpipe" {
        return Some(DRIVER);
    }
    let slips = |name: &str| strsim::damerau_levenshtein(&word, &name.to_lowercase());
    let most_slips = (word.len() / 5).clamp(1, 4);
    let nearest = known().min_by_key(|name| slips(name)).filter(|name| slips(name) <= most_slips);
    let holders = known().filter(|name| word.len() >= 4 && name.to_lowercase().ends_with(&word));
    nearest.or_else(|| holders.min_by_key(|name| name.len()))
}

#[cfg(test)]
mod tests {
    use super::{meant_by, reason_for};

    #[test]
    fn a_slip_is_traced_to_its_name_and_a_real_name_is_no_slip() {
        for (word, name) in [
            ("shaderFlaot64", "shaderFloat64"),
            ("float64", "shaderFloat64"),
            ("VK_KHR_ray_qeury", "VK_KHR_ray_query"),
            ("VK_EXT_shader_clock", "VK_KHR_shader_clock"),
            ("lavapip", "lavapipe"),
            ("slang", "slangc"),
            ("subgroupBalot", "subgroupBallot"),
        ] {
            assert_eq!(meant_by(word), Some(name));
        }
        for word in
            ["VK_NV_mesh_shader", "sparseResidency8Samples", "shader_float64", "our-own-compiler", "gpu"]
        {
            assert!(reason_for(word).is_ok(), "{word}");
        }
    }
}

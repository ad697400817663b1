//! Gives lavapipe its subgroup size, which it takes from the environment as it is loaded.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;

/// In bits, of which each invocation has 32.
const WIDTH: &str = "LP_NATIVE_VECTOR_WIDTH";
/// Past the last, lavapipe claims subgroups that it does not have.
const TRUE_WIDTHS: [u32; 3] = [128, 256, 512];
const CACHE: &str = "MESA_SHADER_CACHE_DIR";
const CACHE_PREFIX: &str = "vkprintf-width-";

/// Call it while the process has one thread. Other drivers pay no heed, and check the size themselves.
pub fn choose(subgroup_size: Option<u32>) {
    let asked = subgroup_size
        .and_then(|size| size.checked_mul(u32::BITS))
        .filter(|width| TRUE_WIDTHS.contains(width));
    let Some(width) = asked.or_else(|| env::var(WIDTH).ok()?.parse().ok()) else { return };
    let width = TRUE_WIDTHS.into_iter().rfind(|&known| known <= width).unwrap_or(TRUE_WIDTHS[0]);
    set(WIDTH, width.to_string());
    match cache_for(width) {
        Some(folder) => set(CACHE, folder),
        None => set("MESA_SHADER_CACHE_DISABLE", "true"),
    }
}

/// lavapipe's cache takes code of one width for that of another, and then gives wrong results or crashes.
fn cache_for(width: u32) -> Option<PathBuf> {
    let given = |name: &str| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut folder =
        given(CACHE).or_else(|| given("XDG_CACHE_HOME")).or_else(|| Some(env::home_dir()?.join(".cache")))?;
    // As it is for a run that `test` or `--watch` has started.
    if folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(CACHE_PREFIX)) {
        folder.pop();
    }
    folder.push(format!("{CACHE_PREFIX}{width}"));
    std::fs::create_dir_all(&folder).ok().map(|()| folder)
}

fn set(name: &str, value: impl AsRef<OsStr>) {
    // SAFETY: no other thread has been started, which could be reading the environment.
    unsafe { env::set_var(name, value) }
}

//! Pass debugging, as the flags and Mesa's environment variables ask for it.

use super::args::PassArgs;
use super::{report, values};
use crate::PassDebug;

/// Flags add to the environment. `NIR_SKIP` may name Mesa's passes too, since its drivers read it.
pub fn read(args: &PassArgs) -> anyhow::Result<PassDebug> {
    let text = |name: &str| std::env::var(name).unwrap_or_default();
    let variable =
        |name: &str| values::level(&text(name)).map_err(|cause| anyhow::anyhow!("{name}: {cause}"));
    let mut debug = PassDebug::default();
    debug.skip = text("NIR_SKIP")
        .split(',')
        .map(|name| name.trim().to_owned())
        .chain(args.skip_pass.iter().cloned())
        .collect();
    debug.test_clone = args.test_clone || variable("NIR_TEST_CLONE")? > 0;
    debug.test_serialize = args.test_serialize || variable("NIR_TEST_SERIALIZE")? > 0;
    debug.print_passes(args.print_passes.map_or_else(|| variable("NIR_PRINT"), Ok)?, report::plain);
    Ok(debug)
}

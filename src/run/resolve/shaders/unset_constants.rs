//! Specialization constants that share an id and are not set. A host gives them one value, and so does a run.

use crate::api_names::SET;
use crate::diagnostic::error;
use crate::ir::reflect::SpecConstant;
use crate::spirv::Id;
use crate::{Diagnostic, Result};

/// The constant whose default they all take, unless they have one already. `sharers` have one id, and
/// `sizes` has the workgroup's constant for each axis.
pub fn common_default<'a>(sharers: &'a [SpecConstant], sizes: &[Id]) -> Result<Option<&'a SpecConstant>> {
    if sharers.iter().all(|one| one.default == sharers[0].default) {
        return Ok(None);
    }
    // The size has a default that its author never wrote, and glslang may repeat it with no name.
    let size = sharers.iter().find(|one| sizes.contains(&one.id));
    let has_names = sharers.iter().any(|one| one.name.is_some());
    let made_up = size.map(|size| size.default).or(has_names.then_some(1));
    let mut own = sharers.iter().filter(|one| one.name.is_some() || Some(one.default) != made_up);
    let Some(meant) = own.next() else { return Ok(None) };
    let Some(other) = own.find(|other| other.default != meant.default) else { return Ok(Some(meant)) };
    let [first, second] = [meant, other].map(|one| spell(one, sizes));
    Err(error!(Usage, "{first} but {second}: they share constant id {}, which is not set", meant.spec_id)
        .help(format!("give both one value with {SET} '#{}'=VALUE", meant.spec_id)))
}

/// For a workgroup whose size in some axis nobody has chosen, and so is 1.
pub fn warning(sharers: &[SpecConstant], sizes: &[Id]) -> Option<Diagnostic> {
    let size = sharers.iter().find(|one| sizes.contains(&one.id))?;
    sharers.iter().all(|one| one.name.is_none() && one.default == 1).then(|| {
        Diagnostic::new(format!("{}, since constant id {} is not set", spell(size, sizes), size.spec_id))
            .help(format!("give the size with {SET} '#{}'=N", size.spec_id))
    })
}

fn spell(constant: &SpecConstant, sizes: &[Id]) -> String {
    let default = constant.scalar.number(constant.default);
    match (&constant.name, sizes.iter().position(|id| *id == constant.id)) {
        (Some(name), _) => format!("`{name}` is {default}"),
        (None, Some(axis)) => format!("the workgroup's size in {} is {default}", ["x", "y", "z"][axis]),
        (None, None) => format!("a constant with no name is {default}"),
    }
}

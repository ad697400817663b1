//! Spoils each sound kernel of `shaders/` in every small way of three kinds, on seeded input.
//!
//! A change must give a finding, unless it is listed with the reason that it does not matter. Then it
//! must give none, and the same results.

use crate::support::{Folder, project};

pub struct Kernel {
    pub name: &'static str,
    /// `$N` stands for so many seeded numbers. No size is a multiple of its workgroup's.
    pub flags: &'static str,
    /// The changed code, each after its reason.
    harmless: &'static [&'static str],
}

pub const KERNELS: [Kernel; 8] = [
    Kernel {
        name: "matrix_product",
        flags: "--groups 2,2 --set rows=19 --set inner=21 --set columns=18 --set a=$399 --set b=$378 --len c=342 --dump c",
        // One more tile, of zeros.
        harmless: &["first <= inner"],
    },
    Kernel {
        name: "reduction",
        flags: "--groups 2 --set values=$1500 --len sums=2 --dump sums",
        harmless: &[],
    },
    Kernel {
        name: "scan",
        flags: "--groups 2 --set values=$700 --dump values", // `right` is odd, and in one more round it is past the tree for all.
        harmless: &["right <= BLOCK", "reach <= BLOCK"],
    },
    Kernel {
        name: "softmax",
        flags: "--groups 2 --set width=150 --set logits=$300 --len shares=300 --dump shares",
        harmless: &[],
    },
    Kernel { name: "radix_sort", flags: "--groups 2 --set keys=$300 --dump keys", harmless: &[] },
    Kernel { name: "histogram", flags: "--groups 2 --set values=$300 --dump bins", harmless: &[] },
    Kernel {
        name: "blur",
        flags: "--set source=0,0,1,1,0.2,0.4,0.6,0.8,1,1,0,0 --len result=3x1 --dump result",
        // Vulkan drops a store outside the image.
        harmless: &["greaterThan(at"],
    },
    Kernel {
        name: "nbody",
        flags: "--groups 2 --set bodies=$490 --len moved=70 --set dt=0.5 --dump moved",
        // One more tile, with no mass.
        harmless: &["first <= count"],
    },
];

/// Each as its old text and its new: a barrier goes, or a bound lets one more through.
pub const EDITS: [(&str, &str); 6] = [
    ("barrier();", ";"),
    (" < ", " <= "),
    ("count - 1u", "count"),
    ("imageSize(source) - 1", "imageSize(source)"),
    ("ivec2(0), last", "ivec2(-1), last"),
    ("greaterThanEqual", "greaterThan"),
];
/// What follows a name in a statement that gives it its first value.
pub const INITIALIZERS: [&str; 5] = [" = 0u;", " = 0.0;", " = vec3(0.0);", " = vec4(0.0);", " = -1.0 / 0.0;"];

/// It looks like an initializer, but replaces a sum. To drop it is a mistake of logic, which no check is for.
const OVERWRITE: &str = "tree[BLOCK - 1u]";

/// Each with its changed line.
fn mutants(source: &str) -> Vec<(String, String)> {
    let dropped = INITIALIZERS.map(|initializer| (initializer, ";"));
    let mut all: Vec<(String, String)> = Vec::new();
    for (old, new) in EDITS.into_iter().chain(dropped) {
        for (at, _) in source.match_indices(old).filter(|&(at, _)| !source[..at].ends_with(OVERWRITE)) {
            let changed = format!("{}{new}{}", &source[..at], &source[at + old.len()..]);
            let number = source[..at].matches('\n').count();
            all.push((format!("{}: {}", number + 1, changed.lines().nth(number).unwrap().trim()), changed));
        }
    }
    all
}

pub fn with_numbers(flags: &str, random: &mut fastrand::Rng) -> String {
    let mut expand = |flag: &str| match flag.split_once('$') {
        Some((name, count)) => {
            let numbers = (0..count.parse().unwrap()).map(|_: u32| random.u8(1..80).to_string());
            format!("{name}{}", numbers.collect::<Vec<_>>().join(","))
        }
        None => flag.to_owned(),
    };
    flags.split(' ').map(&mut expand).collect::<Vec<_>>().join(" ")
}

/// A driver may fuse a multiplication and an addition only where no check looks between them.
fn assert_alike(dump: &str, other: &str) {
    let numbers = |dump: &str| -> Vec<f64> {
        dump.split(['[', ']', ',', ':']).filter_map(|word| word.parse().ok()).collect()
    };
    let (numbers, others) = (numbers(dump), numbers(other));
    assert!(!numbers.is_empty() && numbers.len() == others.len());
    assert!(numbers.iter().zip(others).all(|(one, other)| (one - other).abs() < 1e-4), "{dump}\n{other}");
}

#[test]
fn every_change_that_matters_is_found() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(14));
    let mut wrong = Vec::new();
    for kernel in KERNELS {
        let source = std::fs::read_to_string(project(&format!("shaders/{}.comp", kernel.name))).unwrap();
        let run = format!("run a.comp {}", with_numbers(kernel.flags, &mut random));
        let checked = |source: &str| folder.write("a.comp", source).vkprintf(&format!("{run} --sanitize"));
        let sound = checked(&source);
        assert_eq!((sound.code, sound.stderr.as_str()), (Some(0), ""), "{}", kernel.name);
        assert_alike(&sound.stdout, &folder.vkprintf(&run).ok());

        let all = mutants(&source);
        assert!(all.len() > kernel.harmless.len(), "{}", kernel.name);
        for code in kernel.harmless {
            assert!(
                all.iter().any(|(line, _)| line.contains(code)),
                "no change of {} has `{code}`",
                kernel.name
            );
        }
        for (line, mutant) in all {
            let ran = checked(&mutant);
            match (kernel.harmless.iter().any(|code| line.contains(code)), ran.code) {
                (true, Some(0)) if ran.stdout == sound.stdout => {}
                (false, Some(1)) if ran.stderr.contains("error[") => {}
                _ => wrong.push(format!(
                    "{}:{line}: {:?} {} {}",
                    kernel.name,
                    ran.code,
                    ran.stdout == sound.stdout,
                    ran.stderr
                )),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

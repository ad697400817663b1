//! Shaders with many printf calls, whose records a run batches on lavapipe. `lower` never does.

use fastrand::Rng;

use crate::support::Folder;
use crate::support::shaders::counting;

const START: &str = "layout(local_size_x = 11) in; layout(binding = 0) buffer Data { uint flag; };";

struct Generator {
    rng: Rng,
    calls: u32,
    has_loops: bool,
}

impl Generator {
    fn block(&mut self, depth: u32, exits: &[&str]) -> String {
        (0..self.rng.u32(1..5)).map(|_| self.statement(depth, exits)).collect()
    }

    fn statement(&mut self, depth: u32, exits: &[&str]) -> String {
        let condition = format!("(x = x * 77u + 13u) % 251u < {}u", self.rng.u32(..251));
        self.calls += 1;
        match self.rng.u32(..if depth == 0 { 5 } else { 11 }) {
            0..3 => format!("debugPrintfEXT(\"{} %u\", x);", self.calls),
            3 => format!(
                "debugPrintfEXT(\"{} %v4u %v4u %v3u\", uvec4(x), uvec4(7u), uvec3(x + 1u));",
                self.calls
            ),
            4 => format!("if ({condition} && x % 3u == 0u) {};", self.rng.choice(exits).unwrap()),
            5 | 6 => format!("if ({condition}) {{ {} }}", self.block(depth - 1, exits)),
            7 => format!(
                "if ({condition}) {{ {} }} else {{ {} }}",
                self.block(depth - 1, exits),
                self.block(depth - 1, exits)
            ),
            8 => {
                let [a, b, c] = [(); 3].map(|()| self.block(0, &[exits, &["break"]].concat()));
                format!("switch (x % 4u) {{ case 2u: {a} default: {b} case 0u: {c} break; case 3u: break; }}")
            }
            9 if self.has_loops => {
                format!(
                    "for (uint i = x % 3u; i > 0u; i--) {{ {} }}",
                    self.block(depth - 1, &["break", "continue", "return"])
                )
            }
            _ => self.rng.choice(["x = quiet(x);", "loud(x);", "louder(x);"]).unwrap().to_owned(),
        }
    }
}

#[test]
fn generated_shaders_print_what_they_do_one_call_at_a_time() {
    let folder = Folder::new();
    for seed in 0..12 {
        let mut generator = Generator { rng: Rng::with_seed(seed), calls: 0, has_loops: seed % 2 == 0 };
        let source = format!(
            "{START} uint quiet(uint x) {{ if (x % 2u == 0u) return x / 2u; return x + 5u; }}
            void loud(uint x) {{ {} }}
            void louder(uint x) {{ loud(x); {} if (x % 2u == 0u) loud(x + 1u); }}
            void main() {{ uint x = gl_LocalInvocationIndex; {} louder(x); {} {} }}",
            generator.block(0, &["return"]),
            generator.block(1, &["return"]).replace("louder(", "loud("),
            counting(0..5),
            generator.block(2, &["return"]),
            generator.block(2, &["return"]),
        );
        folder.shader("a.comp", &source);
        folder.vkprintf("lower a.comp -o a.spv --formats a.json --descriptor 0.7 --tag-invocations").ok();
        folder.vkprintf("run a.spv --len 0.7=100000 --set 0.7[0]=8 --dump 0.7=log.bin").ok();
        let one_at_a_time = folder.vkprintf("decode log.bin --formats a.json").ok();
        assert_eq!(folder.vkprintf("run a.comp --validate").ok(), one_at_a_time, "{source}");
    }
}

#[test]
fn more_calls_than_one_flush_holds_keep_their_order_and_their_step() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        &format!("{START} void main() {{ {} if (flag == 0u) {{ {} }} }}", counting(0..40), counting(40..80)),
    );
    let printed = folder.vkprintf("run a.comp --steps 3 --at-step 2 --at 9 --prefix --validate").ok();
    assert_eq!(
        printed,
        String::from_iter((0..80).map(|call| format!("a.comp:4 step 2 (9,0,0): {call} of 9\n")))
    );
}

#[test]
fn arms_that_share_slots_and_calls_of_one_function_keep_their_order() {
    let arm =
        |n: u32| format!("case {n}u: say({n}u); {} {}", counting(0..n % 3), ["break;", ""][n as usize % 2]);
    let source = format!(
        "{START} void say(uint n) {{ if (n % 4u == 3u) return; debugPrintfEXT(\"%v2u\", uvec2(n, 1u)); }}
        void main() {{ switch (gl_LocalInvocationIndex * 3u) {{ {} }} say(100u); }}",
        String::from_iter((0..34).map(arm))
    );
    let mut expected = String::new();
    for lane in 0..11 {
        // An odd arm falls through.
        for n in 3 * lane..=3 * lane + lane % 2 {
            expected.extend((n % 4 != 3).then(|| format!("{n}, 1\n")));
            expected.extend((0..n % 3).map(|call| format!("{call} of {lane}\n")));
        }
        expected += "100, 1\n";
    }
    assert_eq!(Folder::new().shader("a.comp", &source).vkprintf("run a.comp --validate").ok(), expected);
}

#[test]
fn a_full_log_counts_each_message_that_it_drops_even_before_an_abort() {
    let folder = Folder::new();
    let ending = "barrier(); if (flag == 1u) abortEXT();";
    folder.shader("a.comp", &format!("{START} void main() {{ {} {ending} }}", counting(0..7)));
    // After the header, it holds 10 of the 77 records of 12 bytes.
    for (flag, exit) in [(0, 5), (1, 3)] {
        let ran = folder.vkprintf(&format!("run a.comp --max-buffer-size 136 --set flag={flag} --validate"));
        assert_eq!(ran.fails(exit, "dropped 67 messages; a log of 932 bytes").stdout.lines().count(), 10);
    }
    assert_eq!(folder.vkprintf("run a.comp --buffer-size 136").ok().lines().count(), 77);
}

//! The library on several threads at once, as in a user's `cargo test`.

use vkprintf::run::{Device, Job, RunOptions};

use crate::support::glsl;

#[test]
fn threads_open_use_and_close_devices_at_the_same_time() {
    let job = Job::new(&glsl(r#"void main() { debugPrintfEXT("ran"); }"#), &RunOptions::default()).unwrap();
    let run_on_new_devices = || {
        for _ in 0..3 {
            assert!(!Device::list().unwrap().is_empty());
            assert_eq!(Device::open(None).unwrap().run(&job).unwrap().log().messages().len(), 1);
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(run_on_new_devices)));
}

//! Each fault is a typed error or a rebuild, and the next call works.

mod common;

use common::*;
use runtime::{Choice, Data, DiskCache, EntryKind, Error, Origin};
use runtime::{fail_driver_call_after, fail_next_look, live_device_bytes};
use std::fs;

#[test]
fn devices_are_chosen_by_index_and_name() {
    let Some(mut rig) = Rig::new() else { return };
    let inventory = rig.runtime.inventory().unwrap();
    let best = rig.devices[0];
    assert_eq!(inventory.choose(&Choice::Index(best)), Ok(best));
    assert_eq!(
        inventory.choose(&Choice::Pattern(regex::escape(&inventory.devices[best].name.to_uppercase()))),
        Ok(best)
    );
    for wanted in [Choice::Index(99), Choice::Pattern("^no such device$".into())] {
        assert_eq!(inventory.choose(&wanted), Err(Error::NoDevice { wanted }));
    }
    assert!(matches!(inventory.choose(&Choice::Pattern("(".into())), Err(Error::BadPattern(_))));
}

#[test]
fn a_device_without_doubles_serves_single_precision_only() {
    let Some(mut rig) = Rig::new() else { return };
    let mut inventory = rig.runtime.inventory().unwrap().clone();
    inventory.devices.iter_mut().for_each(|device| device.target.has_doubles = false);
    assert!(matches!(inventory.choose(&Choice::Best), Err(Error::NoDoubles { .. })));
    assert_eq!(inventory.choose_for(&Choice::Index(0), compiler::plan::Precision::Single), Ok(0));
}

#[test]
fn a_platform_that_fails_is_listed_with_its_fault() {
    let Some(_rig) = Rig::new() else { return };
    fail_driver_call_after(Some(1));
    let fault = runtime::Runtime::default().inventory().unwrap().platforms[0].1.clone();
    assert!(matches!(fault, Some(Error::Driver { call: "clGetDeviceIDs", .. })));
}

#[test]
fn a_build_failure_gives_its_line() {
    let Some(mut rig) = Rig::new() else { return };
    let broken = of_source(WORKERS, "kernel void broken(int count) {\n  count = missing;\n}", &[]);
    let broken = launch(1, Vec::new(), vec![broken]);
    let Err(Error::Build { problems, .. }) = rig.run_data(&broken, Vec::new()) else { panic!("it was built") };
    assert!(problems[0].line == 2 && problems[0].message.contains("missing"), "{problems:?}");
    rig.weigh_rows(3, 3).unwrap();
}

#[test]
fn data_that_does_not_fit_the_launch_is_refused() {
    let Some(mut rig) = Rig::new() else { return };
    let launch = launch(4, vec![integer_columns(2)], vec![stage("obey", &[])]);
    for data in [vec![], vec![Data::Temporary], vec![integers(&[0; 7])]] {
        assert!(matches!(rig.run_data(&launch, data), Err(Error::Invalid(_))));
    }
}

#[test]
fn any_driver_call_may_fail() {
    in_both_modes(|rig| {
        let (lengths, folder) = ([1, 9, 2], tempfile::tempdir().unwrap());
        // Each failure closes the device, and binaries make opening it quick.
        rig.settings.disk = Some(DiskCache::new(folder.path(), "1"));
        rig.count_up(&lengths).unwrap();
        rig.runtime.release();
        let mut failed_calls = std::collections::BTreeSet::new();
        let mut successes_in_a_row = 0;
        for calls in 0.. {
            fail_driver_call_after(Some(calls));
            let outcome = rig.count_up(&lengths);
            fail_driver_call_after(None);
            successes_in_a_row = if outcome.is_ok() { successes_in_a_row + 1 } else { 0 };
            match outcome {
                Ok(_) if successes_in_a_row == 5 => break,
                Ok(_) => rig.runtime.release(),
                Err(Error::Driver { call, .. }) => _ = failed_calls.insert(call),
                Err(other) => panic!("{other}"),
            }
            assert_eq!(live_device_bytes(), 0);
        }
        for call in ["clCreateContext", "clCreateBuffer", "clEnqueueNDRangeKernel", "clGetEventProfilingInfo"] {
            assert!(failed_calls.contains(call), "{call}");
        }
        fail_next_look();
        assert!(matches!(rig.count_up(&lengths), Err(Error::Driver { call: "clGetEventInfo", .. })));
        assert_eq!(live_device_bytes(), 0);
        rig.count_up(&lengths).unwrap();
    });
}

#[test]
fn memory_levels_off() {
    in_both_modes(|rig| {
        let mut round = || {
            (1..40).for_each(|items| _ = rig.weigh_rows(100 * items, 4).unwrap());
            live_device_bytes()
        };
        round();
        assert_eq!(round(), round());
    });
}

#[cfg(unix)]
#[test]
fn a_forked_child_is_refused() {
    let Some(mut rig) = Rig::new() else { return };
    rig.weigh_rows(3, 3).unwrap();
    let mut status = -1;
    // SAFETY: the child only allocates, which libc keeps safe over a fork, and leaves by `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let is_refused = rig.weigh_rows(3, 3).err() == Some(Error::Forked);
            rig.runtime.release();
            libc::_exit(i32::from(!is_refused));
        }
        libc::waitpid(child, &mut status, 0);
    }
    assert_eq!(status, 0);
    rig.weigh_rows(3, 3).unwrap();
}

#[test]
fn a_damaged_binary_costs_one_build() {
    let Some(mut rig) = Rig::new() else { return };
    let folder = tempfile::tempdir().unwrap();
    let disk = DiskCache::new(folder.path(), "1");
    rig.settings.disk = Some(disk.clone());
    let mut two_calls_afresh = || {
        let origins = [(); 2].map(|()| rig.weigh_rows(3, 3).unwrap().costs.build);
        rig.runtime.release();
        origins
    };
    assert_eq!(two_calls_afresh(), [Origin::Source, Origin::Memory]);
    assert_eq!(two_calls_afresh(), [Origin::Disk, Origin::Memory]);
    let [entry] = &disk.list()[..] else { panic!("there should be one file") };
    fs::write(&entry.path, &fs::read(&entry.path).unwrap()[..entry.bytes as usize / 2]).unwrap();
    assert_eq!(two_calls_afresh(), [Origin::Source, Origin::Memory]);
    assert_eq!(two_calls_afresh(), [Origin::Disk, Origin::Memory]);
}

#[test]
fn the_disk_cache_is_bounded_and_keeps_to_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let disk = DiskCache { max_bytes: 70, ..DiskCache::new(folder.path(), "1") };
    let foreign = folder.path().join("holiday.plan");
    fs::write(&foreign, "mine").unwrap();
    assert!(disk.put(EntryKind::Plan, 0, b"first"));
    assert_eq!(disk.get(EntryKind::Plan, 0).unwrap(), b"first");
    assert_eq!(DiskCache::new(folder.path(), "2").get(EntryKind::Plan, 0), None);
    (1..10).for_each(|key| assert!(disk.put(EntryKind::Plan, key, b"later")));
    assert_eq!((disk.list().len(), disk.clear(), disk.list().len()), (3, 3, 0));
    assert!(foreign.exists());
    let unwritable = DiskCache::new(foreign.join("cache"), "1");
    assert!(!unwritable.put(EntryKind::Plan, 0, b"lost") && unwritable.get(EntryKind::Plan, 0).is_none());
}

#[test]
fn racing_writers_leave_whole_files() {
    let folder = tempfile::tempdir().unwrap();
    let disk = &DiskCache::new(folder.path(), "1");
    std::thread::scope(|scope| {
        for byte in 0..2 {
            scope.spawn(move || {
                for _ in 0..50 {
                    assert!(disk.put(EntryKind::Plan, 0, &[byte; 20_000]));
                    let read = disk.get(EntryKind::Plan, 0).unwrap();
                    assert!(read == [0; 20_000] || read == [1; 20_000]);
                }
            });
        }
    });
}

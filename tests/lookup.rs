//! Finding devices by name.

use ringmill::{ErrorKind, Ring};

#[test]
fn one_name_always_gives_the_same_device() {
    let devices = ringmill::devices();
    assert!(devices.iter().any(|device| device.name() == "reference"));
    assert_eq!(devices, ringmill::devices());
    for listed in devices {
        let name = listed.name().to_owned();
        let found = std::thread::spawn(move || ringmill::device(&name)).join();
        assert_eq!(found.unwrap().unwrap(), listed);
    }
}

#[test]
fn polynomials_from_two_lookups_can_be_multiplied() -> ringmill::Result<()> {
    let poly = |words| Ring::new(&ringmill::device("auto")?, 2, &[13])?.poly(words);
    // (1 + 2x)(3 + 4x) = −5 + 10x modulo x² + 1.
    assert_eq!(poly(&[1, 2])?.mul(&poly(&[3, 4])?)?.to_vec()?, [8, 10]);
    Ok(())
}

#[test]
fn an_unknown_name_lists_the_devices_present() {
    for name in ["", "gpu", "reference:1", "cpu:none", "Reference"] {
        let error = ringmill::device(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownDevice, "{name}");
        for device in ringmill::devices() {
            assert!(error.to_string().contains(device.name()), "{error}");
        }
    }
}

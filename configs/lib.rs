//! The configs that `train` has built in. They are a crate, since a package holds only its own folder.

/// Each one's name and text.
pub const BUILT_IN: [(&str, &str); 7] = [
    ("1suit.toml", include_str!("1suit.toml")),
    ("2suit.toml", include_str!("2suit.toml")),
    ("4suit.toml", include_str!("4suit.toml")),
    ("neural.toml", include_str!("neural.toml")),
    ("1suit-ppo.toml", include_str!("1suit-ppo.toml")),
    ("2suit-ppo.toml", include_str!("2suit-ppo.toml")),
    ("4suit-ppo.toml", include_str!("4suit-ppo.toml")),
];

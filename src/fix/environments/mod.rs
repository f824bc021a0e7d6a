//! Who else uses a stack's code. An edit must leave all of them as they are.
//!
//! | file             | finds                                                              |
//! |------------------|--------------------------------------------------------------------|
//! | `variable_files` | the declared environments, and one for each variable file nearby   |
//! | `implied`        | those that only the code implies, with `workspaces`                |
//! | `neighbours`     | the other folders of the repository that read an edited file       |
//! | `links`          | the files that another folder shares through a symbolic link       |

mod implied;
mod links;
mod neighbours;
mod variable_files;
mod workspaces;

pub use implied::all_environments;
pub use links::Links;
pub use neighbours::Neighbours;
pub use variable_files::OtherEnvironment;

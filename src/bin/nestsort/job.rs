//! Flags, a job file and the environment as one checked job.

use nestsort::{ComplexSettings, Error, ErrorCode, Job, JobBuilder, Overrides, Resources, Result};

use crate::commands::{LinkFlags, SetAsideFlags};
use crate::flags::JobFlags;
use crate::key_flags::KeyFlags;

impl JobFlags {
    /// The job in the file, or else the one that `keys` describe.
    pub fn sort_job(&self, keys: &KeyFlags, set_aside: Option<&SetAsideFlags>) -> Result<Job> {
        let (max_errors, has_errors) =
            set_aside.map_or((None, false), |flags| (flags.max_errors, flags.errors.is_some()));
        let allowed = max_errors.or(has_errors.then_some(u64::MAX));
        let job = self.job(allowed.into_iter().fold(keys.builder(), JobBuilder::max_errors), None, max_errors)?;
        if job.is_complex() {
            return Err(Error::new(ErrorCode::InvalidCall, "this job is a Complex Sort")
                .with_hint("run it with `nestsort complex`"));
        }
        Ok(job)
    }

    pub fn complex_job(&self, links: &LinkFlags, max_errors: Option<u64>) -> Result<Job> {
        let settings = ComplexSettings {
            path: links.at.clone(),
            id: links.id.clone(),
            parent: links.parent.first().cloned(),
            more_parents: links.parent.iter().skip(1).cloned().collect(),
            graph: links.graph,
            children_first: links.children_first,
            orphans: links.orphans,
            self_root: links.self_root,
            root: links.root.clone(),
            links_only: links.links_only,
            max_errors,
            schema: links.schema.clone(),
            ..ComplexSettings::default()
        };
        let builder = links.by.iter().fold(Job::complex(settings.clone()), |builder, keys| builder.by(keys));
        self.job(builder, Some(settings), None)
    }

    /// The job in the file, of either kind.
    pub fn file_job(&self) -> Result<Job> {
        self.job(Job::builder(), None, None)
    }

    fn job(&self, builder: JobBuilder, complex: Option<ComplexSettings>, max_errors: Option<u64>) -> Result<Job> {
        let (input, resources, default_resources) =
            (self.input.settings(), self.resources.settings(), Resources::from_env()?);
        match &self.job {
            Some(file) => {
                Job::from_file_with(file, &Overrides { input, resources, complex, max_errors, default_resources })
            }
            None => builder.input(input).resources(resources.or(default_resources)).build(),
        }
    }
}

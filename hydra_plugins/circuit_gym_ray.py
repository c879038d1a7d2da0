"""`hydra/launcher=ray`: each run of a sweep is a Ray task. Hydra takes launchers only from here.

Hydra's own Ray launcher needs an older cloudpickle than joblib does, so it cannot be installed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, run_job, setup_globals
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, open_dict


@dataclass
class RayLauncher(Launcher):
    address: str
    cpus: int

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._context, self._task, self._config = hydra_context, task_function, config

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        from experiments.spread.ray import connect, on_ray  # every Hydra command imports this file

        state = Singleton.get_state()

        def run(job: tuple[int, Sequence[str]]) -> JobReturn:
            setup_globals()
            Singleton.set_state(state)
            config = self._context.config_loader.load_sweep_config(self._config, list(job[1]))
            with open_dict(config):
                config.hydra.job.num = config.hydra.job.id = job[0]
            keys = "hydra.sweep.dir", "hydra.sweep.subdir"
            return run_job(self._task, config, *keys, self._context)

        connect(self.address)
        return list(on_ray(run, list(enumerate(job_overrides, initial_job_idx)), self.cpus))

"""Tables whose rows stay on the workers of a Dask cluster."""

from gmdh_compile.errors import InputError

try:
    from gmdh_compile.tables.cluster.files import open_on_cluster
    from gmdh_compile.tables.cluster.frames import dask_table
except ModuleNotFoundError as error:
    raise InputError(f"a Dask cluster needs the package {error.name}: pip install 'gmdh-compile[dask]'") from None

__all__ = ["dask_table", "open_on_cluster"]

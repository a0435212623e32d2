"""An organization's own routes, and the operator's for any organization."""

from fastapi import APIRouter, Depends

from gofer_api.auth import require_operator
from gofer_api.tenants import audit, budgets, managing, own_models, quotas, usage, usage_export

router = APIRouter()
for _resource in (audit, budgets, own_models, quotas, usage, usage_export):
    router.include_router(_resource.router)

operator_router = APIRouter(
    prefix="/operator", tags=["operator"], dependencies=[Depends(require_operator)]
)
# `managing` is last: a name may hold slashes, so its paths match the others' too.
for _resource in (audit, budgets, quotas, usage_export, managing):
    operator_router.include_router(_resource.operator_router)

from ninja import Router

from memory.api import facts, history, profile

router = Router()
router.add_router("", profile.router)
router.add_router("", facts.router)
router.add_router("", history.router)

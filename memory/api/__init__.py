from ninja import Router

from memory.api import facts, history, profile, rules, unsure

router = Router()
router.add_router("", profile.router)
router.add_router("", facts.router)
router.add_router("", unsure.router)
router.add_router("", history.router)
router.add_router("", rules.router)

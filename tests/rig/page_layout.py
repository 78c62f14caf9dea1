"""What a page measures in the browser."""

OVERFLOWING = """[...document.querySelectorAll("body *")]
    .filter((element) => element.getBoundingClientRect().right > 320).map((e) => e.outerHTML)"""
TOO_SMALL_FOR_A_FINGER = """[...document.querySelectorAll("a, button, input, label:has(input)")]
    .filter((element) => element.checkVisibility({contentVisibilityAuto: true}))
    .filter((element) => !element.matches("p a, label input"))
    .filter((element) => element.getBoundingClientRect().height < 43.5).map((e) => e.outerHTML)"""
PHONE = {"viewport": {"width": 320, "height": 700}, "has_touch": True, "is_mobile": True}

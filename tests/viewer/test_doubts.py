"""The reading form can settle whatever an upload is refused for, or decides by itself."""

from playwright.sync_api import expect


def test_a_label_in_doubt_its_spellings_and_the_groups_are_settled_in_the_form(visit, page):
    rows = (f"{n // 2},{['yes', 'Yes', 'no'][n % 3]},{n % 7}.5,{'SCQ'[n % 3]}\n" for n in range(60))
    page.goto("/")
    visit.upload("doubts.csv", "patient_id,survived,age,port\n" + "".join(rows))
    expect(page.get_by_role("alert")).to_contain_text('just as well column "survived"')
    visit.choose("Label column", "survived")
    expect(page.get_by_role("alert")).to_contain_text("“Labels like Yes and yes: Merge”")
    visit.choose("Labels like Yes and yes", "Merge")
    expect(visit.fact("Groups")).to_have_text("patient_id")
    expect(page.get_by_role("list", name="Labels").get_by_role("listitem")).to_have_count(2)
    page.get_by_label("No groups").check()
    expect(page.get_by_text('Kept column "patient_id" as optional')).to_be_visible()
    expect(visit.fact("Groups")).to_have_count(0)
    visit.was_refused(422)

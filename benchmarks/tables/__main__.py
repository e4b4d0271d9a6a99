from . import PAGES, update_tables

if __name__ == "__main__":
    for page in PAGES:
        page.write_text(update_tables(page.read_text("utf-8")), "utf-8")

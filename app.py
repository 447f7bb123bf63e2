"""The dashboard's entry. Start it with `medprobe`, or with `streamlit run app.py`."""

import streamlit as st

if __name__ == "__main__":
    from pages.widgets.shared.shell import run_current_page

    run_current_page()
else:
    # `streamlit run` imports this file once for its server, and then runs it as a script for each page.
    from pages.server.entrance import Entrance

    entrance = Entrance(open_browser=not st.get_option("server.headless"))
    app = st.App(__file__, middleware=entrance.middleware(), lifespan=entrance.lifespan)

c = get_config()

# Formgrader is a frame in a tab, and JupyterHub forbids all frames.
c.ServerApp.tornado_settings = {"headers": {"Content-Security-Policy": "frame-ancestors 'self'"}}

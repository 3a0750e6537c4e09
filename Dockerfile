FROM python:3.11-slim

# Fonts for emoji and East Asian names in charts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-symbola fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

RUN useradd --create-home --uid 10001 sojourn && install -d -o sojourn -g sojourn /data
USER sojourn
WORKDIR /data
ENV SOJOURN_DB=/data/sojourn.db PYTHONUNBUFFERED=1
# Build matplotlib's font cache now rather than at the first start.
RUN python -c "import matplotlib.font_manager"

ENTRYPOINT ["sojourn"]
CMD ["serve", "--stay-up"]
